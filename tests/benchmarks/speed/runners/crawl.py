"""Crawl4AI with its defaults, apart from the cache and the executable."""

import asyncio

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
from playwright.async_api import BrowserType

from tests.benchmarks.speed.runners.protocol import EXECUTABLE, serve

_launch = BrowserType.launch


def launch(self, **options):
    return _launch(self, **options | {"executable_path": EXECUTABLE, "channel": None})


async def main():
    async def read(url, selector):
        options = {"cache_mode": CacheMode.BYPASS, "wait_for": f"css:{selector}", "verbose": False}
        return str((await crawler.arun(url, config=CrawlerRunConfig(**options))).markdown)

    BrowserType.launch = launch
    async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
        await serve(read)


asyncio.run(main())
