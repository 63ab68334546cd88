"""A crawl that goes on through the faults, and what must be true of it afterwards."""

from collections import Counter

from django_browser_ops import crawl
from django_browser_ops.models import Crawl, Operation

CHILDREN = 3
RETRIES = 10
DELAY = 0.3


def path_of(number):
    return f"/tree/{number}"


def text_of(number):
    return f"This is leaf {number} and no other."


class ChaosCrawl:
    """Each page is linked from one other only, so losing a page's links loses pages."""

    def __init__(self, site, pages, *, wide):
        delay = 0 if wide else DELAY
        self._site = site
        self._pages = pages
        for number in range(pages):
            children = range(number * CHILDREN + 1, min((number + 1) * CHILDREN + 1, pages))
            links = "".join(f'<a href="{child}">More</a>' for child in children)
            site.serve(path_of(number), f"<p>{text_of(number)}</p>{links}", delay=delay)
        plan = {"url": site.url(path_of(0)), "max_pages": pages, "retries": RETRIES, "delay": delay}
        self._id = crawl(actor_id="crawler", run_id="chaos", render="auto", **plan).id

    def has_ended(self):
        """Return whether it has finished, and ``crawl_finished`` has been sent."""
        return Crawl.objects.filter(pk=self._id, state="finished", wrap_up_at=None).exists()

    def broken_promises(self):
        results = list(Crawl.objects.get(pk=self._id).results_by_url())
        texts = {url: each.data["markdown"] for url, each in results if each.status == "ok"}
        hits = Counter(self._site.url(visit.path) for visit in self._site.visits)
        tries = Counter(Operation.objects.filter(crawl_id=self._id).values_list("url", flat=True))
        urls = {self._site.url(path_of(number)): number for number in range(self._pages)}
        errors = {url: each.error for url, each in results}
        finals = Counter(url for url, _ in results)
        return {
            "crawled pages without one result": [url for url in urls if finals[url] != 1],
            "crawled pages without their text": [
                f"{url} after {tries[url]} tries: {errors.get(url)}"
                for url, number in urls.items()
                if text_of(number) not in texts.get(url, "")
            ],
            "crawled pages requested twice by one try": [
                url for url in urls if hits[url] > tries[url]
            ],
        }
