"""A call to the site's HTTP API, as another service would make it."""

import json
import shlex
from dataclasses import dataclass
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from django.core.management import CommandError

ACTOR_PREFIX = "demo-service:"
TIMEOUT_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class Scrape:
    origin: str
    key: str
    url: str

    @property
    def endpoint(self) -> str:
        return f"{self.origin}/v2/scrape"

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}

    @property
    def body(self) -> str:
        return json.dumps({"url": self.url})

    def send(self) -> dict[str, Any]:
        request = Request(self.endpoint, self.body.encode(), self.headers)
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)["data"]
        except HTTPError as error:
            raise CommandError(f"The API answered {error.code}: {error.read().decode()}") from None

    def as_curl(self) -> str:
        headers = [part for each in self.headers.items() for part in ("-H", ": ".join(each))]
        return shlex.join(["curl", self.endpoint, *headers, "-d", self.body])
