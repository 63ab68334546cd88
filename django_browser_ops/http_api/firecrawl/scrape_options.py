"""What the protocol asks of each page, as the arguments of ``enqueue`` and ``crawl``."""

from dataclasses import dataclass
from typing import Any, Self

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from django_browser_ops.conf import conf
from django_browser_ops.errors import InvalidInput
from django_browser_ops.http_api.firecrawl.actions import take_actions
from django_browser_ops.http_api.firecrawl.options import Options
from django_browser_ops.values.arguments import MAX_AGE_DAYS, parse_selectors
from django_browser_ops.values.budget import Budget

MAX_TIMEOUT_MILLISECONDS = 300_000

_FORMATS = ("markdown", "html", "rawHtml", "links", "screenshot", "json")
_CAPTURES = {"html": "html", "rawHtml": "html", "screenshot": "screenshot"}
_EITHER = (False, True)
_HARMLESS: dict[str, tuple[object, ...]] = {
    "blockAds": _EITHER,
    "checkPromptInjection": (False,),
    "headers": ({},),
    "location": ({},),
    "lockdown": (False,),
    "mobile": (False,),
    "parsers": (["pdf"], [{"type": "pdf"}], [{"type": "pdf", "mode": "auto"}]),
    "proxy": ("auto", "basic"),
    "redactPII": (False,),
    "removeBase64Images": (True,),
    # Certificates are checked all the same. Earlier clients send true with every request.
    "skipTlsVerification": _EITHER,
    "storeInCache": (True,),
    "zeroDataRetention": (False,),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ScrapeOptions:
    """The options of a scrape, checked.

    Attributes:
        formats: The names of the formats that were asked for.
        shared: The arguments that every read of the page takes.
        extraction: The further arguments for the format ``json``, if that was asked for.
        timeout: The seconds that the client allows for a page, if it says.
    """

    formats: list[str]
    shared: dict[str, Any]
    extraction: dict[str, Any]
    timeout: float | None

    @classmethod
    def take_from(cls, options: Options) -> Self:
        formats, extraction = _take_formats(options)
        max_age = options.number("maxAge", 0, MAX_AGE_DAYS * 86_400_000)
        timeout = options.number("timeout", 1, MAX_TIMEOUT_MILLISECONDS)
        # The main text has few links, and whoever asks for them without it wants the page's.
        is_main = options.take("onlyMainContent", bool, True) and {"markdown", "html"} & {*formats}
        shared = take_actions(options) | {
            "content": "main" if is_main else "page",
            "only": _take_tags(options, "includeTags", formats),
            "without": _take_tags(options, "excludeTags", formats),
            "render": "auto" if options.take("fastMode", bool, False) else "browser",
            "max_age": max_age / 1000 if max_age else None,
        }
        options.ignore(_HARMLESS)
        seconds = timeout and timeout / 1000
        return cls(formats=formats, shared=shared, extraction=extraction, timeout=seconds)

    def reads(self) -> list[tuple[list[str], dict[str, Any]]]:
        """Return the formats and the arguments of each operation. Text and JSON need one each."""
        capture = [_CAPTURES[name] for name in self.formats if name in _CAPTURES]
        inspect, extract = self.shared | {"kind": "inspect"}, self.shared | self.extraction
        if not self.extraction:
            return [(self.formats, inspect | {"capture": capture})]
        if not {"markdown", "links"} & {*self.formats}:
            return [(self.formats, extract | {"capture": capture})]
        others = [name for name in self.formats if name != "json"]
        return [(others, inspect | {"capture": capture}), (["json"], extract)]


def lowered_budget(**wishes: float | None) -> Budget:
    """Return a budget with those of a client's limits that are below the host's."""
    lower: dict[str, Any] = {
        name: wish for name, wish in wishes.items() if wish and wish < getattr(conf.budget, name)
    }
    return Budget(**lower)


def _take_formats(options: Options) -> tuple[list[str], dict[str, Any]]:
    formats: list[str] = []
    extraction: dict[str, Any] = {}
    for name, details in options.typed_list("formats"):
        if name not in _FORMATS:
            details.refuse(name or "type", f"The formats are {', '.join(_FORMATS)}.")
        if name == "screenshot":
            details.ignore({"fullPage": (True,)})
        if name == "json":
            if extraction:
                details.refuse(name, "Give one schema.")
            if not (schema := details.take("schema", dict, {})):
                raise InvalidInput(f"{details.name('schema')} is needed: a prompt is not enough.")
            prompt = details.take("prompt", str, "")
            extraction = {"kind": "extract", "schema": schema, "instruction": prompt}
            details.ignore({"checkPromptInjection": (False,)})
        details.finish()
        formats.append(name)
    return sorted({*formats}) or ["markdown"], extraction


def _take_tags(options: Options, name: str, formats: list[str]) -> tuple[str, ...]:
    selectors = parse_selectors(options.name(name), options.take(name, list, []))
    if selectors and "html" in formats:
        try:
            LexborHTMLParser("").css(", ".join(selectors))
        except SelectolaxError:
            options.refuse(name, "With the format html, selectors must be plain CSS.")
    return selectors
