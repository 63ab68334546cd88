"""Loopback hosts that answer as slowly as real sites do, and checking a crawl of them."""

import contextlib
import threading
from collections import Counter

from tests.support.site import Site

ANSWER_SECONDS = 0.5
POLICY = {"allowed_networks": ["127.0.0.0/24"], "ports": None}
_FILLER = "<p>Tea is made by pouring hot water over the leaves, and waiting a little.</p>" * 20


class Host(Site):
    """A site that is quiet when idle, so that dozens of them take no CPU from what is measured."""

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.2,), daemon=True).start()
        return self


class SlowHosts(contextlib.ExitStack):
    """Hosts with an address each. ``texts`` has what each URL says, with the hosts in turn."""

    def __init__(self, *, hosts, pages):
        super().__init__()
        self.sites = [self.enter_context(Host(f"127.0.0.{2 + n}")) for n in range(hosts)]
        self.texts = {}
        for site in self.sites:
            site.serve("/robots.txt", "Not found", status=404, delay=ANSWER_SECONDS)
        for number in range(pages):
            text = f"This page has the number {number}, which no other page has."
            body = f"<article><h1>Tea</h1><p>{text}</p>{_FILLER}</article>"
            html = f"<!doctype html><html><head><title>Tea</title></head><body>{body}</body></html>"
            url = self.sites[number % hosts].serve(f"/{number}", html, delay=ANSWER_SECONDS)
            self.texts[url] = text

    def check(self, system, answers):
        """Exit unless each page was read right, from one request since the last check."""
        hits = Counter(site.url(visit.path) for site in self.sites for visit in site.visits)
        wrong = sum(text not in (answers.get(url) or "") for url, text in self.texts.items())
        repeated = sum(hits[url] != 1 for url in self.texts)
        if wrong or repeated:
            raise SystemExit(f"{system}: {wrong} wrong answers, {repeated} not requested once.")
        for site in self.sites:
            site.visits.clear()


def markdown_by_url(job):
    return {url: each.data and each.data["markdown"] for url, each in job.results_by_url()}
