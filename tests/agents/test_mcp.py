import asyncio
import json
import sys

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from django_browser_ops.models import Operation
from tests.agents.conftest import PRODUCT
from tests.support.processes import environment

pytestmark = pytest.mark.browser


def test_the_sdks_client_uses_a_real_browser_with_no_worker(
    transactional_db, loopback, site, tmp_path
):
    url = site.serve("/", "<script>document.write('<p class=price>$' + 7.5)</script>")
    (schema := tmp_path / "product.json").write_text(json.dumps(PRODUCT))
    arguments = ["-m", "django", "runbrowsermcp", "--actor", "user:7", "--schema", str(schema)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=environment())

    async def talk():
        with (tmp_path / "log").open("w") as log:
            async with stdio_client(server, log) as streams, ClientSession(*streams) as session:
                await session.initialize()
                return (await session.list_tools()).tools, await asyncio.gather(
                    session.call_tool("inspect_page", {"url": url}),
                    session.call_tool("extract_product", {"url": url}),
                    session.call_tool("inspect_page", {"url": site.url("/missing")}),
                )

    tools, results = asyncio.run(talk())
    page, product, missing = (json.loads(result.content[0].text) for result in results)
    assert [tool.name for tool in tools] == [
        "inspect_page",
        "find_in_page",
        "read_more",
        "crawl_site",
        "find_in_crawl",
        "extract_product",
    ]
    assert page["untrusted"]["text"] == "$7.5"
    assert product["untrusted"]["data"] == {"price": 7.5}
    assert missing["error"]["code"] == "HTTP_ERROR"
    assert [result.is_error for result in results] == [False, False, True]
    assert list(Operation.objects.values_list("actor_id", "state")) == [("user:7", "closed")] * 3
