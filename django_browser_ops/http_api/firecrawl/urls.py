"""The endpoints under ``/v2/``."""

from django.urls import path, re_path

from django_browser_ops.http_api.firecrawl import jobs, mapping, scrape, starting
from django_browser_ops.http_api.firecrawl.endpoints import endpoint, unsupported

_job = endpoint(GET=jobs.status, DELETE=jobs.cancel, may_overdraw=jobs.is_continuation)
_errors = endpoint(GET=jobs.errors)

urlpatterns = [
    re_path(r"^scrape/?$", endpoint(POST=scrape.scrape)),
    path("screenshots/<uuid:operation_id>", endpoint(GET=scrape.screenshot)),
    re_path(r"^batch/scrape/?$", endpoint(POST=starting.start_batch)),
    path("batch/scrape/<uuid:job_id>", _job),
    path("batch/scrape/<uuid:job_id>/errors", _errors),
    re_path(r"^crawl/?$", endpoint(POST=starting.start_crawl)),
    path("crawl/<uuid:job_id>", _job),
    path("crawl/<uuid:job_id>/errors", _errors),
    re_path(r"^map/?$", endpoint(POST=mapping.map_site)),
    re_path("", unsupported),
]
