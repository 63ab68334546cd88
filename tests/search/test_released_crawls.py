from django_browser_ops.models import Crawl, PageIndex
from tests.compatibility.samples import read, upgrade


def test_a_crawl_that_the_release_stored_is_searched_and_indexed(
    transactional_db, configure, index
):
    upgrade(read("format_2.json"), last_migration="0010_list_indexes")
    configure(SEARCH_MODEL=False)
    job = Crawl.objects.get(idempotency_key="default render")
    first = next(job.results())
    found = job.search(first.data["markdown"][:100])
    assert first.final_url in [each.url.partition("#")[0] for each in found]
    assert index()
    assert PageIndex.objects.filter(pk=first.operation_id).exists()
    assert job.search(first.data["markdown"][:100]) == found
