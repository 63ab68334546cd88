"""scrapy-playwright with its defaults, so all pages share one context."""

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy_playwright.page import PageMethod

from tests.benchmarks.speed.runners.protocol import EXECUTABLE, serve

SETTINGS = {
    "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
    "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": EXECUTABLE},
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "DOWNLOAD_DELAY": 0,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
}


class Spider(scrapy.Spider):
    name = "benchmark"

    async def start(self):
        await serve(self.read)
        for request in ():
            yield request

    async def read(self, url, selector):
        steps = [PageMethod("wait_for_selector", selector)]
        meta = {"playwright": True, "playwright_page_methods": steps}
        response = await self.crawler.engine.download_async(scrapy.Request(url, meta=meta))
        return response.xpath("string(//body)").get()


process = CrawlerProcess(SETTINGS)
process.crawl(Spider)
process.start()
