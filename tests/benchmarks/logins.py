"""A read with a kept login, against the same read without one."""

import statistics
import time

from django_browser_ops import Context, SourcePolicy
from tests.benchmarks.deployment import POLICY, deployment
from tests.support.portal import Portal, credentials
from tests.support.site import Site

ROUNDS, READS = 5, 8
PAGE = "<p id=me>Ada</p><h1>Orders</h1>" + "<p>Order of tea, paid and sent.</p>" * 100
STORING = "<script>localStorage.theme = 'dark'</script>"


def build_context(*, actor_id, run_id):
    policy = SourcePolicy(**POLICY)
    return Context(actor_id=actor_id, run_id=run_id, source_policy=policy, **credentials(run_id))


def milliseconds(**arguments):
    from django_browser_ops import run

    started = time.perf_counter()
    for _ in range(READS):
        assert "Order of tea" in run(kind="inspect", **arguments).data["markdown"]
    return 1000 * (time.perf_counter() - started) / READS


def main():
    print("| `render` | Session | ms without | With | Ratio |\n" + "| --- " * 5 + "|")
    with deployment(CONTEXT_FACTORY=f"{__spec__.name}.build_context"), Site() as site:
        portal = Portal(site)
        for render, script in (("browser", ""), ("browser", STORING), ("never", "")):
            who = {"actor_id": f"{render}{bool(script)}", "run_id": portal.origin, "render": render}
            plain = who | {"url": site.serve("/plain", PAGE + script)}
            signed_in = who | {"url": portal.page("/own", PAGE + script), "login": "portal"}
            _, *pairs = [
                (milliseconds(**plain), milliseconds(**signed_in)) for _ in range(1 + ROUNDS)
            ]
            times = " | ".join(
                f"{statistics.median(each):.0f}" for each in zip(*pairs, strict=True)
            )
            ratio = statistics.median(after / before for before, after in pairs)
            session = "With local storage" if script else "Cookies"
            print(f"| {render} | {session} | {times} | {ratio:.2f} |", flush=True)
        assert portal.attempts == 3


if __name__ == "__main__":
    main()
