"""Scrubbing costs a crawl no page, and a link that holds a token is a recorded skip."""

TOKEN = "k3J9xQ7mPz2LwV8tRb5N"


def test_only_links_with_a_token_are_left_out(crawled, site, use_context):
    values = {"sid": TOKEN, "last_viewed": "blue-teapot-2000", "back": site.url("/green-teapot")}
    cookies = [{"name": name, "value": value, "url": site.url()} for name, value in values.items()]
    use_context(storage_state={"cookies": cookies})
    pages = [site.serve(path, "<p>Tea</p>") for path in ("/blue-teapot-2000", "/green-teapot")]
    links = [*pages, f"/own/{TOKEN}", f"https://{TOKEN}.shop.test/"]
    start = site.serve("/", "".join(f'<a href="{each}">A teapot</a>' for each in links))
    job = crawled(start, include=["*"], render="never")
    assert job.counts["ok"] == 3
    assert [reason for _, reason in job.skipped()] == ["holds_a_secret"] * 2
