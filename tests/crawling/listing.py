"""A listing that only a script can turn."""

import json
from urllib.parse import parse_qs

from tests.support.site import Reply

LISTING = """<h1>Shop</h1><ul id="items"></ul>
<div class="pagination"><button id="on" onclick="load()">%s</button></div>
<script>
let number = 0;
async function load() {
  const reply = await fetch(`/api?page=${number + 1}`, {method: number ? "%s" : "GET"});
  const {found, isLast} = await reply.json();
  number += 1;
  const rows = found.map((n) => `<li><a href="/item/${n}">Item ${n}</a> costs £${n}</li>`);
  items.innerHTML = (on.textContent == "Next" ? "" : items.innerHTML) + rows.join("");
  on.disabled = isLast;
}
load();
</script>"""


def listing(site, label="Next", *, pages=3, method="GET", fails_at=None):
    def api(request):
        number = int(parse_qs(request.visit.query)["page"][0])
        data = {"found": [2 * number - 1, 2 * number], "isLast": number == pages}
        status = 500 if number == fails_at else 200
        return Reply(json.dumps(data) if status == 200 else "", status, "application/json")

    site.serve("/api", api)
    return site.serve("/list", LISTING % (label, method))
