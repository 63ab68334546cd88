"""``/v2/crawl`` and ``/v2/batch/scrape``: starting a crawl."""

import json
from typing import Any

from django_browser_ops.api import crawl
from django_browser_ops.db.transactions import short_transaction, write_first
from django_browser_ops.delivery.events import EVENTS, MAX_PAGE_EVENTS, note_start
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.http_api.firecrawl.endpoints import Call
from django_browser_ops.http_api.firecrawl.options import Options, page_url
from django_browser_ops.http_api.firecrawl.paths import take_paths
from django_browser_ops.http_api.firecrawl.scrape_options import ScrapeOptions, lowered_budget
from django_browser_ops.models import HttpJob
from django_browser_ops.runtime.context_factory import call_factory
from django_browser_ops.values.crawl_plan import MAX_DELAY, MAX_PAGES
from django_browser_ops.values.text import check_text

DEFAULT_LIMIT = 10_000
MAX_LIMIT = 100_000
MAX_METADATA_LENGTH = 4_096

_HARMLESS: dict[str, tuple[object, ...]] = {
    "allowExternalLinks": (False,),
    "deduplicateSimilarURLs": (True,),
    "ignoreQueryParameters": (False,),
    "ignoreRobotsTxt": (False,),
    "regexOnFullURL": (False,),
    "zeroDataRetention": (False,),
}


def start_crawl(call: Call) -> dict[str, Any]:
    options = call.options()
    of_pages = Options(options.take("scrapeOptions", dict, {}), "scrapeOptions")
    wanted = ScrapeOptions.take_from(of_pages)
    of_pages.finish()
    follow = "host" if options.take("crawlEntireDomain", bool, False) else "site"
    follow = "domain" if options.take("allowSubdomains", bool, False) else follow
    plan = take_sitemap(options, follow) | {
        "url": page_url(options.raw("url")),
        "max_pages": options.count("limit", 1, MAX_LIMIT) or DEFAULT_LIMIT,
        "max_depth": options.count("maxDiscoveryDepth", 0, MAX_PAGES),
        "include": take_paths(options, "includePaths"),
        "exclude": take_paths(options, "excludePaths"),
        "min_delay": options.number("delay", 0, MAX_DELAY) or None,
    }
    options.ignore(_HARMLESS)
    return _start(call, options, wanted, plan)


def start_batch(call: Call) -> dict[str, Any]:
    options = call.options()
    wanted, urls, invalid = ScrapeOptions.take_from(options), [], []
    skips_invalid = options.take("ignoreInvalidURLs", bool, True)
    for index, url in enumerate(options.take("urls", list, [])):
        try:
            urls.append(page_url(url, f"urls[{index}]"))
        except InvalidInput:
            if not (skips_invalid and isinstance(url, str)):
                raise
            invalid.append(url)
    if not 0 < len(urls) <= MAX_LIMIT:
        raise InvalidInput(f"urls must hold from 1 to {MAX_LIMIT:,} valid URLs.")
    plan = {"urls": urls, "max_pages": len(urls)}
    return _start(call, options, wanted, plan) | {"invalidURLs": invalid}


def take_sitemap(options: Options, follow: str) -> dict[str, Any]:
    """Take ``sitemap``, and return the arguments ``sitemap`` and ``follow``."""
    use = options.choice("sitemap", "include", "skip", "only")
    return {"sitemap": use != "skip", "follow": None if use == "only" else follow}


def _start(
    call: Call, options: Options, wanted: ScrapeOptions, plan: dict[str, Any]
) -> dict[str, Any]:
    (formats, arguments), *further = wanted.reads()
    if further:
        options.refuse("formats: json with markdown or links", "Only a single scrape gives both.")
    at_once = options.count("maxConcurrency", 1, MAX_PAGES)
    budget = lowered_budget(max_seconds=wanted.timeout, max_concurrent=at_once)
    notify, of_webhook = _take_webhook(call, options)
    if "page" in of_webhook["events"] and plan["max_pages"] > MAX_PAGE_EVENTS:
        options.refuse("webhook.events: page", f"It is for at most {MAX_PAGE_EVENTS:,} pages.")
    options.finish()
    asked = {"is_batch": "urls" in plan, "formats": formats} | of_webhook
    arguments |= plan | {"budget": budget, "notify": notify}
    with short_transaction():
        write_first()
        started = crawl(**call.owner, **arguments, idempotency_key=call.idempotency_key)
        defaults = asked | {"api_url": call.api_url}
        job, is_new = HttpJob.objects.get_or_create(crawl=started, defaults=defaults)
        if is_new:
            note_start(job)
        elif any(getattr(job, name) != value for name, value in asked.items()):
            raise NotAuthorized("This idempotency key already belongs to a different request.")
    return {"id": str(job.pk), "url": job_url(call, job)}


def job_url(call: Call, job: HttpJob) -> str:
    return f"{call.api_url}{'batch/scrape' if job.is_batch else 'crawl'}/{job.pk}"


def _take_webhook(call: Call, options: Options) -> tuple[str | None, dict[str, Any]]:
    """Take ``webhook``, and return its URL and the values that ``HttpJob`` keeps of it."""
    if (given := options.raw("webhook")) is None:
        return None, {"events": [], "metadata_json": "{}"}
    webhook = Options({"url": given} if isinstance(given, str) else given, "webhook")
    url = page_url(webhook.raw("url"), "webhook.url")
    events = webhook.take("events", list, [*EVENTS])
    metadata_json = json.dumps(webhook.take("metadata", dict, {}), sort_keys=True)
    if any(each not in EVENTS for each in events):
        raise InvalidInput(f"webhook.events may hold {', '.join(EVENTS)}.")
    check_text("webhook.metadata", metadata_json, max_length=MAX_METADATA_LENGTH)
    if webhook.take("headers", dict, {}):
        webhook.refuse("headers", "Credentials are never stored. Verify the signature instead.")
    webhook.finish()
    try:
        call_factory(**call.owner).source_policy.check_page(url)
    except NotAuthorized as error:
        raise InvalidInput(f"webhook.url: {error.message}") from None
    return url, {"events": sorted({*events}), "metadata_json": metadata_json}
