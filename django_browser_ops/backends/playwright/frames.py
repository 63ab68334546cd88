"""Takes the snapshot of a document and of the frames inside it, whatever their origin."""

import asyncio
import contextlib
import time

from playwright.async_api import CDPSession, Error

from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.playwright.world import DocumentGone, World
from django_browser_ops.errors import ProviderError
from django_browser_ops.reading.snapshot import MAX_CHARS, MAX_NODES, CapturedFrame

MAX_FRAMES = 50
FRAME_SETTLE_SECONDS = 2
FRAME_READ_SECONDS = 3


class Frames:
    def __init__(self, tab: Tab, *, settle_until: float) -> None:
        self.left_some_out = False
        self._tab = tab
        self._settle_until = min(settle_until, time.monotonic() + FRAME_SETTLE_SECONDS)
        self._frames_left = MAX_FRAMES
        self._characters_left = MAX_CHARS
        self._remote: asyncio.Task[dict[str, CDPSession]] | None = None

    async def capture(self, world: World) -> CapturedFrame:
        payload = await world.run("snapshot", maxNodes=MAX_NODES, maxChars=self._characters_left)
        self._characters_left -= len(payload)
        count = await world.evaluate("frameElements.length") if self._tab.page.frames[1:] else 0
        wanted = min(count, self._frames_left if self._characters_left > 0 else 0)
        self._frames_left -= wanted
        self.left_some_out |= wanted < count
        children = await asyncio.gather(*(self._child(world, index) for index in range(wanted)))
        return CapturedFrame(payload, {i: child for i, child in enumerate(children) if child})

    async def enter(self, parent: World, element: str) -> World:
        """The world inside the frame element that an expression gives in ``parent``."""
        frame_id = (await parent.describe(element)).get("frameId", "")
        try:
            return await World.enter(parent.cdp, frame_id)
        except DocumentGone:
            # A frame of another site may live in another process, with a session of its own.
            self._remote = self._remote or asyncio.create_task(self._remote_sessions())
            if cdp := (await asyncio.shield(self._remote)).get(frame_id):
                return await World.enter(cdp, frame_id)
            raise

    async def _child(self, parent: World, index: int) -> CapturedFrame | None:
        patience = max(0, self._settle_until - time.monotonic())
        # A frame that hangs or vanishes costs only its own content.
        with contextlib.suppress(DocumentGone, Error, ProviderError, TimeoutError):
            async with asyncio.timeout(patience + FRAME_READ_SECONDS):
                world = await self.enter(parent, f"frameElements[{index}]")
                if await world.evaluate("location.protocol") != "chrome-error:":
                    await world.run("ready", patience=patience * 1000)
                    return await self.capture(world)
        return None

    async def _remote_sessions(self) -> dict[str, CDPSession]:
        sessions = {}
        for frame in self._tab.page.frames[1:]:
            with contextlib.suppress(Error):  # Frames in their parent's process have none.
                cdp = await self._tab.context.new_cdp_session(frame)
                sessions[(await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"]] = cdp
        return sessions
