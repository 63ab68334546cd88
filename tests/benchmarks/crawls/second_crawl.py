"""Crawl an unchanged manual twice, and compare the CPU time and the bodies that were sent."""

import argparse
import mimetypes
from hashlib import sha256
from pathlib import Path

import psutil

from tests.benchmarks import reading
from tests.benchmarks.deployment import deployment, running_worker
from tests.support.site import Reply, Site


def serve(site, folder, sent):
    """Serve a folder with an ``ETag`` for each file, and list the bodies that are sent."""

    def answer_with(file):
        body, content_type = file.read_bytes(), f"{mimetypes.guess_type(file)[0]}; charset=utf-8"
        headers = {"ETag": f'"{sha256(body).hexdigest()[:16]}"'}

        def answer(handler):
            if handler.headers["If-None-Match"] == headers["ETag"]:
                return Reply(status=304, headers=headers)
            sent.append(file)
            return Reply(body, content_type=content_type, headers=headers)

        return answer

    for file in filter(Path.is_file, folder.rglob("*")):
        site.serve(f"/{file.relative_to(folder)}", answer_with(file))


def cpu_seconds():
    """Return the time of the worker, its browser and the database. The site is in this process."""
    return sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(recursive=True))


def measure(sent, **arguments):
    from django_browser_ops import crawl

    sent.clear()
    before = cpu_seconds()
    job = crawl(actor_id="a", run_id="r", content="main", delay=0, **arguments).wait(3_600)
    return job, cpu_seconds() - before, len(sent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manual", type=Path, default=reading.MANUAL)
    parser.add_argument("--pages", type=int, default=10_000, help="the most to read")
    parser.add_argument("--render", nargs="+", default=["never", "browser"])
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    sent, is_wrong = [], False
    print("| `render` | Pages | CPU s, first | Second | Share | Bodies sent again | Changes |")
    print("| --- " * 7 + "|")
    with deployment(postgresql=options.postgresql), Site() as site, running_worker():
        serve(site, options.manual, sent)
        for render in options.render:
            asked = {"url": site.url("/index.html"), "render": render}
            measure(sent, max_pages=3, **asked)  # Imports and the browser's launch don't count.
            first, whole, _ = measure(sent, max_pages=options.pages, **asked)
            second, again, bodies = measure(sent, max_pages=options.pages, since=first.pk, **asked)
            changes = sum(1 for _ in second.changes())
            times = f"{whole:.1f} | {again:.1f} | {again / whole:.2f}"
            print(f"| {render} | {first.page_count:,} | {times} | {bodies} | {changes} |")
            is_wrong |= bool(bodies or changes) and not first.limits
    if is_wrong:
        raise SystemExit("The second crawl read a page again, or found a change.")


if __name__ == "__main__":
    main()
