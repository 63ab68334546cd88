"""What Chromium itself charges for a page in a fresh context: DevTools alone, over its pipe."""

import asyncio
import itertools
import json
import os
import socket
import subprocess
import tempfile

from tests.benchmarks.speed.runners.protocol import EXECUTABLE, serve

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--disable-field-trial-config",
    "--disable-background-networking",
    "--disable-back-forward-cache",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
TEXT_ONCE_SHOWN = """async (selector) => {
  while (document.readyState === "loading" || !document.querySelector(selector))
    await new Promise((go) => setTimeout(go, 4));
  return document.body.innerText;
}"""


class DevTools:
    def __init__(self, reader, writer):
        self._writer = writer
        self._ids = itertools.count()
        self._replies = {}
        self.listening = asyncio.create_task(self._listen(reader))

    async def send(self, method, session=None, **params):
        message = {"id": next(self._ids), "method": method, "params": params} | (session or {})
        reply = self._replies[message["id"]] = asyncio.Future()
        self._writer.write(json.dumps(message).encode() + b"\0")
        return (await reply)["result"]

    async def read(self, url, selector):
        context = await self.send("Target.createBrowserContext")
        size = {"width": 1280, "height": 720}
        target = await self.send("Target.createTarget", url="about:blank", **size, **context)
        session = await self.send("Target.attachToTarget", flatten=True, **target)
        await self.send("Page.navigate", session, url=url)
        expression = f"({TEXT_ONCE_SHOWN})({json.dumps(selector)})"
        text = await self.send(
            "Runtime.evaluate", session, expression=expression, awaitPromise=True
        )
        await self.send("Target.disposeBrowserContext", **context)
        return text["result"]["value"]

    async def _listen(self, reader):
        while True:
            message = json.loads((await reader.readuntil(b"\0"))[:-1])
            if "id" in message:
                self._replies.pop(message["id"]).set_result(message)


async def main(profile):
    ours, theirs = socket.socketpair()
    # Chromium reads commands from descriptor 3, and answers on 4.
    launch = ["sh", "-c", 'exec "$@" 3<&0 4<&0', "sh", EXECUTABLE, f"--user-data-dir={profile}"]
    browser = await asyncio.create_subprocess_exec(
        *launch, *FLAGS, stdin=theirs, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    devtools = DevTools(*await asyncio.open_connection(sock=ours, limit=2**24))
    await serve(devtools.read)
    devtools.listening.cancel()
    ours.shutdown(socket.SHUT_RDWR)  # Which ends the browser.
    await browser.wait()


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    asyncio.run(main(folder))
