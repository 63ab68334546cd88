"""Crawl with Scrapy and trafilatura, and print the time and each page's markdown.

The arguments are the number of requests at once, and then the URLs to start from.
"""

import json
import sys
import time

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

SETTINGS = {
    "CONCURRENT_REQUESTS": int(sys.argv[1]),
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
}


class Spider(scrapy.Spider):
    name = "manual"
    links = LinkExtractor(allow=r"^http://127\.0\.0\.1:")

    async def start(self):
        self.pages, self.started = {}, time.perf_counter()
        for url in sys.argv[2:]:
            yield scrapy.Request(url)

    def parse(self, response):
        self.pages[response.url] = trafilatura.extract(response.text, output_format="markdown")
        yield from response.follow_all(link.url for link in self.links.extract_links(response))

    def closed(self, reason):
        json.dump([time.perf_counter() - self.started, self.pages], sys.stdout)


process = CrawlerProcess(SETTINGS)
process.crawl(Spider)
process.start()
