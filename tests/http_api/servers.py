"""The site under a real ASGI server."""

import threading
from contextlib import contextmanager

import uvicorn
from django.core.asgi import get_asgi_application

from tests.support.ports import free_port
from tests.support.waiting import until


@contextmanager
def asgi_server():
    config = uvicorn.Config(
        get_asgi_application(), port=free_port(), lifespan="off", ws="none", log_config=None
    )
    server = uvicorn.Server(config)
    (thread := threading.Thread(target=server.run)).start()
    try:
        until(lambda: server.started)
        yield f"http://127.0.0.1:{config.port}"
    finally:
        server.should_exit = True
        thread.join()
