"""Playwright alone: a warm browser and a fresh context."""

import asyncio

from playwright.async_api import async_playwright

from tests.benchmarks.speed.runners.protocol import EXECUTABLE, serve


async def main():
    async def read(url, selector):
        context = await browser.new_context()
        page = await context.new_page()
        await page.goto(url)
        await page.wait_for_selector(selector)
        text = await page.inner_text("body")
        await context.close()
        return text

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=EXECUTABLE)
        await serve(read)


asyncio.run(main())
