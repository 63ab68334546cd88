"""Searching with the real model, which is fetched once from Hugging Face."""

from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from django_browser_ops import delete_crawl
from django_browser_ops.agents import BrowserTools
from django_browser_ops.checks import check_settings
from django_browser_ops.errors import ProviderError
from django_browser_ops.models import EmbeddedPassage, IndexTask, PageIndex
from django_browser_ops.search.indexer import Indexer
from django_browser_ops.search.model_choice import DEFAULT_MODEL, TOKENIZER, WEIGHTS
from django_browser_ops.search.searching import search
from tests.search.manual import IN_OTHER_WORDS, OWNER, URL, urls


def test_a_search_embeds_only_its_query_and_says_what_it_lacks(read, index, embedded):
    job = read()
    early = search(job, "vinegar", 5)
    assert (urls(early.passages), early.awaits_vectors) == (["care#scale"], True)
    assert embedded == ["vinegar"]
    assert job.search(IN_OTHER_WORDS) == []
    index()
    late = search(job, IN_OTHER_WORDS, 1)
    assert (urls(late.passages), late.awaits_vectors) == (["money#refund"], False)


def test_only_a_changed_passage_is_embedded_again(browser, read, index, embedded):
    first = read()
    index()
    embedded.clear()
    browser.pages[f"{URL}care"] = browser.pages[f"{URL}care"].replace("vinegar", "lemon")
    second = read()
    index()
    assert embedded == ["Care. Limescale Boil lemon in it."]
    delete_crawl(first.pk, actor_id=first.actor_id)
    assert urls(second.search(IN_OTHER_WORDS, 1)) == ["money#refund"]
    delete_crawl(second.pk, actor_id=second.actor_id)
    assert not EmbeddedPassage.objects.exists()


def test_a_folder_serves_as_the_name_does(read, index, embedded, configure):
    job = read()
    index()
    configure(SEARCH_MODEL=Path(try_to_load_from_cache(DEFAULT_MODEL, TOKENIZER)).parent)
    assert check_settings() == []
    assert urls(job.search(IN_OTHER_WORDS, 1)) == ["money#refund"]


def test_vectors_of_another_model_are_replaced_and_never_compared(read, index, embedded):
    job = read()
    index()
    PageIndex.objects.update(embedded_by="another", vectors=b"123")
    assert search(job, "vinegar", 1).awaits_vectors
    index()
    assert urls(job.search(IN_OTHER_WORDS, 1)) == ["money#refund"]


def test_a_worker_that_stops_gives_its_task_back(read, index, embedded):
    job = read()
    Indexer(is_busy=bool, is_stopping=lambda: embedded).index_waiting()
    assert len(embedded) == 1
    assert IndexTask.objects.get().due_at
    index()
    assert not search(job, "vinegar", 1).awaits_vectors


def test_the_tools_index_by_themselves_unless_a_worker_is_to(embedded):
    tools = BrowserTools(**OWNER)
    page = tools.inspect_page(f"{URL}money")["operation_id"]
    early = BrowserTools(**OWNER, use_worker=True).find_in_page(page, "repay")
    assert "indexing has not finished" in early["next"]
    assert embedded == ["repay"]
    assert tools.find_in_page(page, IN_OTHER_WORDS)["untrusted"]["sections"]


@pytest.mark.parametrize("files", [[], [WEIGHTS, TOKENIZER]])
def test_a_model_that_cannot_be_loaded_is_an_error(read, index, configure, tmp_path, caplog, files):
    (tmp_path / "onnx").mkdir()
    for name in files:
        (tmp_path / name).write_text("broken")
    configure(SEARCH_MODEL=tmp_path)
    with pytest.raises(ProviderError, match=f"model {tmp_path} cannot be loaded: .*SEARCH_MODEL"):
        read().search("vinegar")
    assert not index()
    assert "cannot be loaded" in caplog.text


@pytest.mark.parametrize("model", [True, "", 7, "/no/such/folder"])
def test_a_wrong_setting_fails_the_system_check(configure, model):
    configure(SEARCH_MODEL=model)
    assert [each.id for each in check_settings()] == ["django_browser_ops.E012"]
