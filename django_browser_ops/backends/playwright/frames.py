"""Takes the snapshot of a document and of the frames inside it, whatever their origin."""

import asyncio
import contextlib
import time

from playwright.async_api import CDPSession, Error, Frame

from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.isolated_world import DocumentGone, IsolatedWorld
from django_browser_ops.backends.playwright.page_activity import DocumentState
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import ProviderError
from django_browser_ops.reading.snapshot import MAX_CHARS, MAX_NODES, SerializedFrame

MAX_FRAMES = 50

# Until its document arrives, a frame holds an empty one that its parent can see into.
_AWAITED = "(f => /^http/.test(f.src) && f.contentDocument?.URL === 'about:blank')(%s)"
# Adverts often hang. They come from other hosts, and no standard one is this wide and this high.
_MATTERS = (
    "(f => f.isConnected && (f.offsetWidth > 400 && f.offsetHeight > 280"
    " || f.offsetHeight > 20 && f.src.startsWith(location.origin + '/')))(%s)"
)


class FrameReader:
    """Takes one snapshot of a tree of frames, within limits on their number, size and time."""

    def __init__(self, tab: Tab, *, settle_until: float) -> None:
        self.left_some_out = False
        self.missed_one = False
        """Whether a frame that may hold content did not arrive or answer in time."""
        self._tab = tab
        self._settle_until = min(settle_until, time.monotonic() + timings.FRAME_SETTLE)
        self._frames_left = MAX_FRAMES
        self._characters_left = MAX_CHARS
        self._remote: dict[str, CDPSession] = {}
        self._attached: set[Frame] = set()
        self._attaching = asyncio.Lock()

    async def snapshot(self, world: IsolatedWorld) -> SerializedFrame:
        """Return the snapshot of the document in ``world``, with those of its frames."""
        payload = await world.run("snapshot", maxNodes=MAX_NODES, maxChars=self._characters_left)
        self._characters_left -= len(payload)
        count = await world.evaluate("frameElements.length") if self._tab.page.frames[1:] else 0
        wanted = min(count, self._frames_left if self._characters_left > 0 else 0)
        self._frames_left -= wanted
        self.left_some_out |= wanted < count
        children = await asyncio.gather(*(self._child(world, index) for index in range(wanted)))
        return SerializedFrame(payload, {i: child for i, child in enumerate(children) if child})

    async def enter(self, parent: IsolatedWorld, element: str) -> IsolatedWorld:
        """Return the world inside a frame. ``element`` is JavaScript that gives its element."""
        frame_id = (await parent.describe(element)).get("frameId", "")
        try:
            return await IsolatedWorld.enter(parent.cdp, frame_id)
        except DocumentGone:
            # A frame of another site may live in another process, with a session of its own.
            if cdp := await self._remote_session(frame_id):
                return await IsolatedWorld.enter(cdp, frame_id)
            raise

    async def _child(self, parent: IsolatedWorld, index: int) -> SerializedFrame | None:
        element = f"frameElements[{index}]"
        matters = False
        # A frame that hangs or vanishes costs only its own content.
        try:
            async with asyncio.timeout(self._patience() + timings.FRAME_READ):
                matters = await parent.evaluate(_MATTERS % element)
                if not await self._arrives(parent, element):
                    self.missed_one |= matters
                while self._patience():
                    with contextlib.suppress(DocumentGone):  # It may redirect.
                        return await self._read(await self.enter(parent, element))
                    if not await parent.evaluate(f"{element}.isConnected"):
                        return None
                    await asyncio.sleep(0.02)
                return await self._read(await self.enter(parent, element))
        except (DocumentGone, Error, ProviderError, TimeoutError):
            self.missed_one |= matters
            return None

    async def _arrives(self, parent: IsolatedWorld, element: str) -> bool:
        until = min(self._settle_until, time.monotonic() + timings.FRAME_ARRIVAL)
        while await parent.evaluate(_AWAITED % element):
            if time.monotonic() >= until:
                return False
            await asyncio.sleep(0.02)
        return True

    async def _read(self, world: IsolatedWorld) -> SerializedFrame | None:
        if await world.evaluate("location.protocol") == "chrome-error:":
            return None
        await DocumentState.once_quiet(world, self._patience())
        return await self.snapshot(world)

    def _patience(self) -> float:
        return max(0, self._settle_until - time.monotonic())

    async def _remote_session(self, frame_id: str) -> CDPSession | None:
        async with self._attaching:
            for frame in self._tab.page.frames[1:]:
                if frame_id not in self._remote and frame not in self._attached:
                    await self._attach(frame)
        return self._remote.get(frame_id)

    async def _attach(self, frame: Frame) -> None:
        with contextlib.suppress(Error):  # Frames in their parent's process have no session.
            cdp = await self._tab.context.new_cdp_session(frame)
            self._remote[(await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"]] = cdp
            self._attached.add(frame)
