"""A site whose pages have validators, and what it has sent."""

from hashlib import sha256

from tests.crawling.pages import page, short
from tests.support.site import Reply


class VersionedSite:
    """Serves each text with an ``ETag``, or another validator, and lists the bodies it sent."""

    def __init__(self, site, header="ETag", condition="If-None-Match"):
        self.site, self.header, self.condition = site, header, condition
        self.sent = []

    def serve(self, path, body, **reply):
        version = f'"{sha256(body.encode()).hexdigest()[:12]}"'
        headers = {self.header: version} if self.header else {}

        def answer(handler):
            if handler.headers.get(self.condition) == version:
                return Reply(status=304, headers=headers)
            self.sent.append(path)
            return Reply(body, headers=headers, **reply)

        return self.site.serve(path, answer)

    def link(self, pages):
        for path, links in pages.items():
            self.serve(path, page(*links, text=f"At {path}"))


def changes(job):
    return {short(change.url): change.kind for change in job.changes()}
