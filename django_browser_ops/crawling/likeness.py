"""The digests that tell one page under several URLs from several pages."""

from typing import NamedTuple


class Likeness(NamedTuple):
    """What pages are compared by. Each part is a digest.

    Attributes:
        fingerprint: Of the result without its URLs. Pages that differ in it are not compared.
        whole: Of the whole page's title and text, with its pictures and links as written.
        shown: Of the pictures in the result, and the places that its links lead to.
        link_queries: Of the queries of those links.
        title: Of the title.
        address: Of its URL's place and query.
        canonical_place: Of the place of its canonical URL, or else of its own.
        canonical_key: The key of its canonical URL, or empty.
    """

    fingerprint: str
    whole: str
    shown: str
    link_queries: str
    title: str
    address: str
    canonical_place: str
    canonical_key: str

    def is_one_page_with(self, other: "Likeness") -> bool:
        """Return whether all is alike, or else the results are and the URLs are related.

        The menu, the breadcrumbs or a clock may differ between two views of one page.
        """
        is_related = self.address == other.address or (
            self.canonical_place == other.canonical_place and self.title == other.title
        )
        is_alike = self.whole == other.whole or (is_related and self.shown == other.shown)
        return is_alike and self.link_queries == other.link_queries
