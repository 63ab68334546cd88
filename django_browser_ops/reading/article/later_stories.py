"""Find the stories that an endless page loads under the one that its URL names."""

import re

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.headline import repeats_title
from django_browser_ops.reading.article.outline import Block
from django_browser_ops.reading.snapshot.tree import Element

_ARTICLE, _STORY_BODY = labels.mask("article"), labels.mask("story_body")
# "blog-post" and "story-wrapper" name a whole story, but "post-header" names only a part.
_STORY_NAME = re.compile(
    r"(?:^|[ _-])(?:article|h?entry|post|story)(?:[-_]*(?:\d+|container|item|wrap|wrapper))?(?!\S)",
    re.IGNORECASE,
)


def later_stories(title: str, headline: Block | None, blocks: list[Block]) -> set[Element]:
    """Return the stories after the headline's own that open with an ``<h1>``, as it does."""
    if not headline or headline.tag != "h1":
        return set()
    own = next((block for block in headline.lineage() if block.prose and _is_story(block)), None)
    if not own:
        return set()
    # A blog's front page is a list of such stories too, but its title is none of theirs.
    is_sole = own.tag == "article" and not headline.links
    if not (is_sole or repeats_title(title, headline, blocks)):
        return set()
    found, done = set(), 0
    for block in blocks[own.end :]:
        if block.index >= done and block.tag == own.tag and _is_story(block):
            done = block.end
            if _opens_with_headline(blocks[block.index : block.end]):
                found.add(block.element)
    return found


def _is_story(block: Block) -> bool:
    return bool(
        block.labels & _ARTICLE
        or _STORY_NAME.search(block.names)
        or any(child.labels & _STORY_BODY for child in block.children[1:])
    )


def _opens_with_headline(story: list[Block]) -> bool:
    first = next((block for block in story if block.tag == "h1" or block.line_prose), None)
    return first is not None and first.tag == "h1"
