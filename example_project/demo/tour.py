"""The operations that the demo runs, each with the lines that tell its outcome."""

import socket
import time
from collections.abc import Callable, Iterable, Iterator
from subprocess import Popen
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError
from django.urls import reverse
from django_browser_ops import Action, Result, enqueue, propose
from django_browser_ops.models import Approval, Operation

from demo import report
from demo.schemas import PLAIN_PRODUCT, PRODUCT_LIST
from demo.services import HOST, check_running
from previews.models import Preview
from previews.operations import request_preview

WAIT_SECONDS = 120
SHOPPER = "shopper"
ORDER = [
    Action("select", "[name=size]", ["Two 50 g tins"]),
    Action("fill", "[name=note]", ["Please wrap one as a gift."]),
    Action("fill", "[name=gift_card]", ["{{secret:gift_card}}"]),
    Action("click", "form button"),
]

Stop = tuple[str, Iterable[str]]


class Tour:
    proposal: Approval
    """The last stop leaves it waiting for a person."""

    def __init__(self, port: int, worker: Popen[bytes]) -> None:
        self.port = port
        self.worker = worker

    def __iter__(self) -> Iterator[Stop]:
        url = self._url("shop:product-detail", "morning-assam")
        result = self._perform(
            "inspect", url, without="footer", capture=["screenshot", "responses"]
        )
        yield f"Inspect {url}", report.describe_page(result)

        url = self._url("shop:product-list")
        result = self._perform("extract", url, schema=PRODUCT_LIST)
        yield f"Extract by selectors from {url}", report.describe_products(result)

        url = self._url("shop:product-detail", "mountain-oolong")
        result = self._perform("extract", url, schema=PLAIN_PRODUCT, capture=["screenshot"])
        yield f"Extract with no selectors from {url}", report.describe_values(result)

        url = self._url("shop:product-detail", "spring-sencha")
        yield f"Preview {url}", report.describe_card(self._preview(url, Preview.Status.READY))

        # The port is held meanwhile, so that the link cannot name some other program.
        with socket.create_server((HOST, 0)) as neighbour:
            url = f"http://{HOST}:{neighbour.getsockname()[1]}/private/"
            refused = self._preview(url, Preview.Status.REFUSED)
        yield f"Preview {url}, which the policy forbids", report.describe_refusal(refused)

        url = self._url("shop:order-form", "mountain-oolong")
        self.proposal = self._propose_order(url)
        yield f"Propose an order on {url}", report.describe_proposal(self.proposal)

    def _url(self, name: str, *args: str) -> str:
        return f"http://{HOST}:{self.port}{reverse(name, args=args)}"

    def _perform(self, kind: str, url: str, **options: Any) -> Result:
        operation = enqueue(
            actor_id="demo", run_id="tour", kind=kind, url=url, wait_for=".product", **options
        )
        return self._result_of(operation)

    def _propose_order(self, url: str) -> Approval:
        User.objects.get_or_create(username=SHOPPER)
        approval = propose(
            actor_id=f"shopper:{SHOPPER}", run_id=f"port:{self.port}", url=url, actions=ORDER
        )
        self._result_of(approval.preview)
        return approval

    def _result_of(self, operation: Operation) -> Result:
        self._wait(operation, until=lambda: operation.result is not None)
        if error := operation.result.error:
            raise CommandError(f"The {operation.kind} failed with {error.code}: {error.message}")
        return operation.result

    def _preview(self, url: str, expected: str) -> Preview:
        preview = request_preview(url, site_port=self.port)
        self._wait(preview, until=lambda: preview.status != Preview.Status.WAITING)
        if preview.status != expected:
            raise CommandError(f"The preview is {preview.status}, not {expected}. {preview.error}")
        return preview

    def _wait(self, row: Any, *, until: Callable[[], bool]) -> None:
        deadline = time.monotonic() + WAIT_SECONDS
        while not until():
            check_running(self.worker)
            if time.monotonic() > deadline:
                raise CommandError(f"{row.url} has no result after {WAIT_SECONDS} seconds.")
            time.sleep(0.1)
            row.refresh_from_db()
