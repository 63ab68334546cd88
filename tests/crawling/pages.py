"""Small sites to crawl, and what became of their pages."""

from contextlib import contextmanager
from urllib.parse import urlsplit

OWNER = {"actor_id": "user:1", "run_id": "run:1"}
TEXT = "text/plain"
CHALLENGE = """<title>Just a moment...</title><h1>Checking your browser before accessing</h1>
<p>Verify you are human by completing the action below.</p><div id="challenge-form"></div>"""


def page(*links, text="Some words."):
    return f"<p>{text}</p>" + "".join(f'<p><a href="{link}">Link</a></p>' for link in links)


def serve(site, pages):
    """Serve pages that have the given links, and return the URL of the first."""
    urls = [site.serve(path, page(*links, text=f"At {path}")) for path, links in pages.items()]
    return urls[0]


def short(url):
    parts = urlsplit(url)
    return parts.path + (parts.query and f"?{parts.query}")


def paths(job):
    return [short(result.final_url) for result in job.results()]


def skipped(job):
    return {short(url): reason for url, reason in job.skipped()}


def asked(site):
    return [each.path for each in site.visits if each.path != "/robots.txt"]


@contextmanager
def heard(signal):
    """Give a list of the arguments that a signal is sent with."""
    calls = []

    def receiver(**arguments):
        calls.append(arguments)

    signal.connect(receiver)
    try:
        yield calls
    finally:
        signal.disconnect(receiver)
