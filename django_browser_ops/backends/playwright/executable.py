"""Finds a Chromium. Run as a module, it prints the browser's path or exits with status 1."""

import shutil
import subprocess
import sys
from pathlib import Path

from django_browser_ops.errors import ProviderError

HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell")
FULL_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
HOW_TO_INSTALL = (
    "Install one with `apt-get install chromium-headless-shell` (Debian) "
    "or `python -m playwright install --with-deps chromium`"
)


def find_executable(configured: str | None, *, playwrights_own: str) -> str:
    """Return a browser's path. The headless shell is preferred, as its contexts cost a quarter."""
    if configured:
        if found := shutil.which(configured):
            return found
        raise ProviderError(
            f'BROWSER_OPS["BROWSER_EXECUTABLE"] is {configured}, where there is no browser. '
            f"{HOW_TO_INSTALL}, and correct or remove the setting."
        )
    candidates = (*HEADLESS_SHELLS, *_shells_beside(playwrights_own), playwrights_own)
    for candidate in (*candidates, *FULL_BROWSERS):
        if found := shutil.which(candidate):
            return found
    raise ProviderError(
        f'No browser was found. {HOW_TO_INSTALL}, or set BROWSER_OPS["BROWSER_EXECUTABLE"].'
    )


def require_executable(configured: str | None) -> None:
    """Raise if there is no browser. This loads no Playwright into the calling process."""
    try:
        find_executable(configured, playwrights_own="")
    except ProviderError:
        # Only Playwright knows where its own build is.
        asking = [sys.executable, "-m", __name__]
        if configured or subprocess.run(asking, capture_output=True, check=False).returncode:
            raise


def _shells_beside(full_build: str) -> list[str]:
    """Return the headless shells of Playwright's revision. Its API names only the full build."""
    for folder in Path(full_build).parents:
        if folder.name.startswith("chromium-"):
            shell = folder.with_name(folder.name.replace("chromium-", "chromium_headless_shell-"))
            return [str(path) for name in HEADLESS_SHELLS for path in shell.glob(f"*/{name}")]
    return []


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        own_build = playwright.chromium.executable_path
    try:
        print(find_executable(None, playwrights_own=own_build))
    except ProviderError as error:
        sys.exit(error.message)
