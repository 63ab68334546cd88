"""One running Chromium, with the Playwright driver that controls it."""

import asyncio
import contextlib
import inspect
import logging
import os
import re
from pathlib import Path
from typing import Any, Self

import psutil
from playwright.async_api import Browser, Error, Playwright, ProxySettings, async_playwright

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright.elements import ENGINE
from django_browser_ops.backends.playwright.executable import HOW_TO_INSTALL, find_executable
from django_browser_ops.backends.playwright.temporary_folders import OwnedFolder, remove_abandoned
from django_browser_ops.egress.gate import Gate
from django_browser_ops.errors import ProviderError
from django_browser_ops.values.user_agent import USER_AGENT

logger = logging.getLogger(__name__)

CLOSE_SECONDS = 5
NETWORK_SERVICE_SECONDS = 5
_NETWORK_SERVICE = "network.mojom.NetworkService"
# A page that declares no encoding is UTF-8. Chromium heeds only the last of these flags, so this
# one repeats the mouse that Playwright's gives a headless browser.
_BLINK_SETTINGS = (
    "--blink-settings=defaultTextEncodingName=UTF-8,"
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
)

CONTAINMENT_FLAGS = (
    # WebRTC sends UDP around a proxy. The headless shell knows one flag, full Chromium the other.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    # Full Chromium would otherwise reload a page that failed to load.
    "--disable-auto-reload",
    # Only the gate resolves names.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def proxy_through(gate_url: str) -> ProxySettings:
    # Chromium sends loopback and link-local addresses around a proxy unless told not to.
    return {"server": gate_url, "bypass": "<-loopback>"}


class Chromium:
    """A browser process that can reach the network only through a gate. ``launch`` starts one."""

    browser: Browser
    sandboxed: bool
    flags: tuple[str, ...] = CONTAINMENT_FLAGS
    unwanted_flags: tuple[str, ...] = ()
    """The flags that Playwright passes by default and that must be left out."""

    def __init__(self, driver: Playwright) -> None:
        self._driver = driver
        # The proxy for traffic that belongs to no session. It relays nothing unless it is opened.
        self.own_gate = Gate()
        self.process: psutil.Process | None = None
        self.profile: Path | None = None
        self._folders: list[OwnedFolder] = []
        self._network_services: list[psutil.Process] = []

    @classmethod
    async def launch(cls, executable: str | None) -> Self:
        await asyncio.to_thread(remove_abandoned)
        self = cls(await async_playwright().start())
        try:
            await self._launch(executable)
        except BaseException:
            await self.close()
            raise
        return self

    def find_executable(self, configured: str | None, *, playwrights_own: str) -> str:
        return find_executable(configured, playwrights_own=playwrights_own)

    async def _launch(self, executable: str | None) -> None:
        proxy = proxy_through(await self.own_gate.listen())
        await self._driver.selectors.register(ENGINE, scripts.call("selector"), content_script=True)
        chromium = self._driver.chromium
        self.executable = self.find_executable(executable, playwrights_own=chromium.executable_path)
        options: dict[str, Any] = {}
        # An older Playwright makes this folder itself, and does not tell where.
        if "artifacts_dir" in inspect.signature(chromium.launch).parameters:
            self._folders.append(artifacts := OwnedFolder.make())
            options["artifacts_dir"] = artifacts.path
        # Chromium refuses its sandbox to root, and a container may refuse it to anyone.
        for sandboxed in (False,) if os.geteuid() == 0 else (True, False):
            self.sandboxed = sandboxed
            try:
                self.browser = await chromium.launch(
                    executable_path=self.executable,
                    args=[*self.flags, _BLINK_SETTINGS, f"--user-agent={USER_AGENT}"],
                    ignore_default_args=self.unwanted_flags,
                    proxy=proxy,
                    chromium_sandbox=sandboxed,
                    # The worker drains on these signals, and needs its browser meanwhile.
                    handle_sigint=False,
                    handle_sigterm=False,
                    **options,
                )
                break
            except Error as error:
                if not sandboxed:
                    raise _launch_failure(self.executable, error) from None
                logger.warning("Chromium's sandbox cannot start here, so it runs without.")
        self._cdp = await self.browser.new_browser_cdp_session()
        (pid,) = await self._pids_of("browser")
        with contextlib.suppress(psutil.Error):  # A confined browser has its own process ids.
            self.process = psutil.Process(pid)
            self._own_profile(self.process)
        # On a busy machine the network service starts late, which would look like a restart.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(NETWORK_SERVICE_SECONDS):
                while not await self.network_services():
                    await asyncio.sleep(0.02)

    def _own_profile(self, process: psutil.Process) -> None:
        # Joined, because Chromium may rewrite its arguments as one string.
        command = " ".join(process.cmdline())
        found = re.search(r"--user-data-dir=(.+?playwright_\w+-\w+)(?: |$)", command)
        # A confined browser also has its own files.
        if found and (profile := Path(found[1])).is_dir():
            self._folders.append(OwnedFolder(profile, user_pid=process.pid))
            self.profile = profile

    async def network_services(self) -> set[int]:
        """Return the id of the process that makes the browser's connections, if one is running.

        Chromium restarts it when it dies, but forgets the proxies of the contexts that exist. They
        are left with the browser's own proxy, and so with ``own_gate``.
        """
        if not self.profile:  # A confined browser's processes cannot be watched from outside.
            return await self._pids_of(_NETWORK_SERVICE)
        if not any(map(is_alive, self._network_services)):
            # Chromium lists a dead process until it has noticed the death.
            self._network_services = _living(await self._pids_of(_NETWORK_SERVICE))
        return {process.pid for process in self._network_services}

    async def urls_in_context_of(self, page_id: str) -> list[str]:
        """Return the URLs of all the pages and workers in a page's browser context."""
        urls = [target["url"] for target in await self._targets_in_context_of(page_id)]
        # The full browser lists parts of its own window, such as the address bar's popup.
        return [url for url in urls if not url.startswith("chrome://")]

    async def stop_shared_workers(self, page_id: str) -> bool:
        """End the shared workers in a page's browser context, and return whether it had any."""
        targets = await self._targets_in_context_of(page_id)
        workers = [each["targetId"] for each in targets if each["type"] == "shared_worker"]
        for worker in workers:
            with contextlib.suppress(Error):  # It has ended by itself.
                await self._cdp.send("Target.closeTarget", {"targetId": worker})
        return bool(workers)

    async def _targets_in_context_of(self, page_id: str) -> list[dict[str, Any]]:
        targets = (await self._cdp.send("Target.getTargets"))["targetInfos"]
        contexts = {each["targetId"]: each.get("browserContextId") for each in targets}
        return [each for each in targets if contexts[each["targetId"]] == contexts.get(page_id)]

    async def _pids_of(self, kind: str) -> set[int]:
        processes = (await self._cdp.send("SystemInfo.getProcessInfo"))["processInfo"]
        return {process["id"] for process in processes if process["type"] == kind}

    def is_running(self) -> bool:
        return is_alive(self.process) if self.process else self.browser.is_connected()

    def megabytes(self) -> float:
        """Return the memory that the browser's processes use, not counting shared memory."""
        total = 0
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                memory = process.memory_info()
                total += memory.rss - getattr(memory, "shared", 0)
        return total / 2**20

    async def close(self) -> bool:
        """Close the browser and remove its folders. Returns whether all its processes are gone."""
        self.own_gate.close()
        processes = self.processes()
        # A dead driver raises a bare Exception.
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self.browser.close(), CLOSE_SECONDS)
        processes += self.processes()
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self._driver.stop(), CLOSE_SECONDS)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_SECONDS):
                while any(map(is_alive, processes)):
                    await asyncio.sleep(0.02)
        # The driver removes the profile too, unless the driver is what died. No thread is used,
        # because none can start while the interpreter exits.
        while self._folders:
            self._folders.pop().remove()
        return not any(map(is_alive, processes))

    def processes(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            if self.process and self.process.is_running():
                return [self.process, *self.process.children(recursive=True)]
        return []


def is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _living(pids: set[int]) -> list[psutil.Process]:
    processes = []
    for pid in pids:
        with contextlib.suppress(psutil.Error):
            processes.append(psutil.Process(pid))
    return list(filter(is_alive, processes))


def _launch_failure(executable: str, error: Error) -> ProviderError:
    summary, _, log = error.message.partition("\n")
    # Playwright's log runs to pages. The browser's last lines on stderr name the cause.
    complaints = re.findall(r"^\[pid=\d+\]\[err\] (.+)", log, re.MULTILINE)[-3:]
    remedy = f'{HOW_TO_INSTALL}, or correct BROWSER_OPS["BROWSER_EXECUTABLE"].'
    return ProviderError(" ".join([f"{executable} did not start: {summary}.", *complaints, remedy]))
