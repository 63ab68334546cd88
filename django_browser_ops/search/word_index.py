"""The index of one page's words, in a form that can be searched without being parsed."""

from collections import defaultdict
from collections.abc import Callable

from django_browser_ops.models import PageIndex
from django_browser_ops.search.passages import compress, passages_of
from django_browser_ops.search.words import language_of, stems_of_passage
from django_browser_ops.values.result import Result


def index_of(result: Result, *, pace: Callable[[], None] = lambda: None) -> PageIndex:
    """Return a result's unsaved index, without vectors. ``pace`` is called for each passage."""
    language, passages = language_of(result), passages_of(result)
    places: dict[str, list[str]] = defaultdict(list)
    lengths = []
    for number, passage in enumerate(passages):
        pace()
        stems = stems_of_passage(passage, language)
        lengths.append(str(len(stems)))
        for stem in stems:
            places[stem].append(str(number))
    return PageIndex(
        operation_id=result.operation_id,
        passages=compress(passages),
        language=language,
        stems="".join(f"\n{stem} {' '.join(numbers)}" for stem, numbers in places.items()) + "\n",
        lengths=" ".join(lengths),
    )


def places_of(stem: str, stems: str) -> list[int]:
    """Return a passage's number for each time that a stem counts in a ``PageIndex.stems``."""
    if (start := stems.find(f"\n{stem} ")) < 0:
        return []
    return list(map(int, stems[start + len(stem) + 2 : stems.index("\n", start + 1)].split()))
