"""Which pages a crawl visits, and how politely."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from typing import Any, Self

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.arguments import parse_max_age, parse_seconds
from django_browser_ops.values.text import check_text

FOLLOWS = ("site", "host", "domain", "next")
MAX_PAGES = 1_000_000
MAX_RETRIES = 10
MAX_DELAY = 3_600
MAX_GLOBS = 100
MAX_GLOB_LENGTH = 1_000


def _parse_count(name: str, lowest: int, highest: int, value: object) -> int:
    if type(value) is not int or not lowest <= value <= highest:
        raise InvalidInput(
            f"{name} must be a whole number from {lowest} to {highest:,}, not {value!r:.40}."
        )
    return value


def _parse_follow(value: object) -> str:
    if value not in FOLLOWS:
        names = ", ".join(f'"{name}"' for name in FOLLOWS)
        raise InvalidInput(f"follow must be {names} or None, not {value!r:.40}.")
    return str(value)


def _parse_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InvalidInput(f"{name} must be True or False, not {value!r:.40}.")
    return value


def parse_globs(name: str, value: object) -> tuple[str, ...]:
    globs = () if value is None else (value,) if isinstance(value, str) else value
    if not isinstance(globs, list | tuple | set | frozenset) or len(globs) > MAX_GLOBS:
        raise InvalidInput(f"{name} must be a glob, or a list of at most {MAX_GLOBS}.")
    checked = {check_text(name, each, max_length=MAX_GLOB_LENGTH).strip() for each in globs}
    for glob in checked:
        if not glob.startswith(("/", "*")):
            raise InvalidInput(
                f"{name} is matched against a URL's whole path and query, so it must start with "
                f'"/" or "*", as "/docs/*" and "*.pdf" do. Got {glob!r:.60}.'
            )
    return tuple(sorted(checked))


def _argument(default: Any, parse: Any) -> Any:
    return field(default=default, metadata={"parse": parse})


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlPlan:
    """The arguments of ``crawl`` that are not passed on to each page. ``crawl`` documents them."""

    follow: str | None = _argument(None, _parse_follow)
    max_pages: int = _argument(1_000, partial(_parse_count, "max_pages", 1, MAX_PAGES))
    max_depth: int | None = _argument(None, partial(_parse_count, "max_depth", 0, MAX_PAGES))
    include: tuple[str, ...] = _argument((), partial(parse_globs, "include"))
    exclude: tuple[str, ...] = _argument((), partial(parse_globs, "exclude"))
    sitemap: bool = _argument(False, partial(_parse_flag, "sitemap"))
    robots: bool = _argument(True, partial(_parse_flag, "robots"))
    delay: float | None = _argument(
        None, partial(parse_seconds, "delay", lowest=0, highest=MAX_DELAY)
    )
    min_delay: float | None = _argument(
        None, partial(parse_seconds, "min_delay", lowest=0, highest=MAX_DELAY)
    )
    retries: int = _argument(2, partial(_parse_count, "retries", 0, MAX_RETRIES))
    max_age: float | None = _argument(None, parse_max_age)

    @property
    def follows_links(self) -> bool:
        """Whether it follows every link in its scope, and not just next pages."""
        return self.follow not in (None, "next")

    @property
    def reads_sitemaps(self) -> bool:
        """Whether a start that is a sitemap or a feed gives the pages that it lists."""
        return self.sitemap or self.follows_links

    @classmethod
    def take_from(cls, arguments: dict[str, Any]) -> Self:
        """Remove a plan's arguments from a caller's, and return them checked."""
        given = [(each, arguments.pop(each.name)) for each in fields(cls) if each.name in arguments]
        return cls(
            **{
                each.name: each.metadata["parse"](value)
                for each, value in given
                if not (value is each.default is None)
            }
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.items()
        }
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """Return plain JSON values, without defaults, so that a new field changes no digest."""
        defaults = asdict(type(self)())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}
