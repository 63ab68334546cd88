"""Run operations while workers, Chromium, Redis and PostgreSQL fail, and check the promises."""

import argparse
import json
import logging
import os
import random
import signal
import sys

import django
from django.core.management import call_command

from tests.chaos.schedule import FEWEST_OPERATIONS, LEASE_SECONDS
from tests.support.servers import PostgreSQL, Redis

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--operations", type=int, default=2000, help="default: 2000")
    parser.add_argument("--workers", type=int, default=3, help="default: 3")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: random")
    parser.add_argument("--wide", action="store_true", help="mostly fetches, at full speed")
    parser.add_argument("--verbose", action="store_true", help="print the workers' logs")
    arguments = parser.parse_args()
    if not FEWEST_OPERATIONS <= arguments.operations <= 100_000:
        parser.error(f"--operations must be from {FEWEST_OPERATIONS} to 100000")
    if not 1 <= arguments.workers <= 16:
        parser.error("--workers must be from 1 to 16")
    if sys.platform != "linux" or not (PostgreSQL.program() and Redis.program()):
        parser.error("this needs Linux, PostgreSQL and Redis")
    return arguments


def set_up_django(postgresql, redis):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ["TEST_SETTINGS"] = json.dumps(
        {
            "DATABASES": {"default": postgresql.settings},
            "RQ_QUEUES": {"browser": redis.settings},
            "BROWSER_OPS": {
                "QUEUE": "browser",
                "LEASE_SECONDS": LEASE_SECONDS,
                "POLICY": {"allowed_networks": ["127.0.0.1/32"], "ports": None},
            },
        }
    )
    django.setup()
    # Each enqueue would warn that Redis is away, which is no news here.
    logging.getLogger("django_browser_ops").setLevel(logging.ERROR)
    call_command("migrate", verbosity=0)


def leave(signal_number, frame):
    """Unwind, so that everything is stopped. A second signal must not cut that short."""
    for each in ENDING_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    sys.exit(128 + signal_number)


def main():
    arguments = parse_arguments()
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{arguments.operations} operations, {arguments.workers} workers, seed {arguments.seed}")
    for each in ENDING_SIGNALS:
        signal.signal(each, leave)
    with PostgreSQL() as postgresql, Redis() as redis:
        set_up_django(postgresql, redis)
        from tests.chaos.run import run  # It imports models.

        return 0 if run(postgresql, redis, **vars(arguments)) else 1


if __name__ == "__main__":
    sys.exit(main())
