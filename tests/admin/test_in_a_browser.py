from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

from django_browser_ops.backends.playwright.executable import find_executable
from django_browser_ops.models import Operation
from tests.admin.pages import url
from tests.support.operations import deliver, elsewhere

pytestmark = pytest.mark.browser


def test_an_operator_tries_a_url_sees_its_result_and_cancels_another(
    live_server, admin_user, site, loopback
):
    address = site.serve("/", "<title>Kettles</title><p>&lt;script>alert(1)&lt;/script>")

    def try_url(page):
        page.goto(live_server.url + url("changelist"))
        page.locator(".object-tools").get_by_text("Try a URL").click()
        page.get_by_label("URL:").fill(address)
        page.get_by_role("button", name="Read the page").click()
        page.get_by_text("no worker is alive").wait_for()

    def operate(page):
        page.goto(live_server.url + url("changelist"))
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill("password")
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(live_server.url + url("changelist"))

        try_url(page)
        elsewhere(lambda: deliver(Operation.objects.get()))
        page.get_by_role("heading", name="Kettles").wait_for()
        assert "alert(1)" in page.locator("pre").first.inner_text()
        page.wait_for_function("document.querySelector('.ops-picture img')?.naturalWidth")

        try_url(page)
        page.goto(live_server.url + url("changelist"))
        page.locator(".action-select").first.check()
        page.locator("select[name=action]").select_option(label="Cancel")
        page.locator(".actions button").click()
        page.get_by_role("button", name="Yes, cancel").click()
        page.get_by_text("Cancelled.").wait_for()

    def in_a_browser():
        with sync_playwright() as playwright:
            executable = find_executable(None, playwrights_own=playwright.chromium.executable_path)
            page = playwright.chromium.launch(executable_path=executable).new_page()
            page.set_default_timeout(90_000)
            operate(page)

    # Playwright's event loop would make Django take this thread for an async one.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(in_a_browser).result()
    states = Operation.objects.order_by("created_at").values_list("state", flat=True)
    assert (list(states), site.hits("/")) == (["closed", "cancelled"], 1)
