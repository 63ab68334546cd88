import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from subprocess import Popen
from textwrap import indent
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.urls import reverse
from django_browser_ops import Result, enqueue
from django_browser_ops.models import Operation

from demo.report import describe_page, describe_products
from demo.services import run_worker, serve_site

WAIT_SECONDS = 120

PRODUCTS_SCHEMA = {
    "type": "object",
    "required": ["products"],
    "properties": {
        "products": {
            "type": "array",
            "x-selector": ".product",
            "items": {
                "type": "object",
                "required": ["name", "price", "origin"],
                "properties": {
                    "name": {"type": "string", "x-selector": ".name"},
                    "price": {"type": "number", "x-selector": ".price"},
                    "origin": {"type": "string", "x-selector": ".origin"},
                },
            },
        }
    },
}


class Command(BaseCommand):
    help = "Start the shop and a worker, then inspect one page and extract from another."

    def handle(self, *args: Any, **options: Any) -> None:
        # Dying of the signal would leave the worker behind.
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
        call_command("migrate", verbosity=0)
        try:
            with serve_site() as origin, run_worker() as worker:
                self.read_shop(origin, worker)
                if self.stdout.isatty():
                    self.keep_serving(origin, worker)
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=128 + signal.SIGINT) from None

    def read_shop(self, origin: str, worker: Popen[bytes]) -> None:
        inspect = enqueue(
            actor_id="demo",
            run_id="tour",
            kind="inspect",
            url=origin + reverse("shop:product-detail", args=["morning-assam"]),
            wait_for=".product",
        )
        extract = enqueue(
            actor_id="demo",
            run_id="tour",
            kind="extract",
            url=origin + reverse("shop:product-list"),
            wait_for=".product",
            schema=PRODUCTS_SCHEMA,
        )
        self.stdout.write(f"Enqueued two operations for the worker (process {worker.pid}).")
        self.show(inspect, describe_page(wait_for_success(inspect, worker)))
        self.show(extract, describe_products(wait_for_success(extract, worker)))

    def show(self, operation: Operation, lines: Iterable[str]) -> None:
        self.stdout.write(self.style.MIGRATE_HEADING(f"\n{operation.kind} {operation.url}"))
        self.stdout.write("\n" + indent("\n".join(lines), "  "))
        self.stdout.flush()

    def keep_serving(self, origin: str, worker: Popen[bytes]) -> None:
        with suppress(KeyboardInterrupt):
            url = origin + reverse("shop:product-list")
            self.stdout.write(self.style.SUCCESS(f"\nThe shop stays at {url} until Ctrl-C."))
            # A signal that arrives just before a blocking wait() would go unhandled.
            while worker.poll() is None:
                time.sleep(0.2)
            raise CommandError(f"The worker stopped with exit status {worker.poll()}.")


def wait_for_success(operation: Operation, worker: Popen[bytes]) -> Result:
    for _ in range(WAIT_SECONDS):
        try:
            result = operation.wait(timeout=1)
        except TimeoutError:
            if worker.poll() is None:
                continue
            raise CommandError(f"The worker stopped with exit status {worker.poll()}.") from None
        if error := result.error:
            raise CommandError(f"The {operation.kind} failed with {error.code}: {error.message}")
        return result
    raise CommandError(f"The {operation.kind} has no result after {WAIT_SECONDS} seconds.")
