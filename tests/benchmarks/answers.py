"""Whether ``inspect_page`` and one ``find_in_page`` hold a question's answer, and at what cost.

With ``--mcp`` the official client asks, and Playwright MCP reads the same pages beside us.
"""

import argparse
import asyncio
import json
import mimetypes
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.deployment import deployment
from tests.support.site import Site

DOCS = Path("/usr/share/doc")
QUESTIONS = json.loads(Path(__file__).with_name("questions.json").read_text(encoding="utf-8"))
RIVAL = "@playwright/mcp@0.0.86"
RIVAL_FOLDER = Path(".venv/playwright-mcp").absolute()
LIMIT = 16_000


def serve_pages(site):
    for page in {each["page"] for each in QUESTIONS}:
        content_type = f"{mimetypes.guess_type(page)[0]}; charset=utf-8"
        site.serve(f"/{page}", (DOCS / page).read_bytes(), content_type=content_type)


def holds(text, question):
    def words(text):
        return " ".join(re.findall(r"[a-z]+", text.replace("\\n", " ").lower()))

    return words(question["answer"]) in words(text)


def report(name, rows):
    """Print a system's row. Each of ``rows`` has a question and the replies to its calls."""
    sizes = [sum(map(len, replies)) for _, replies in rows]
    found = sum(holds(" ".join(replies), question) for question, replies in rows)
    calls = statistics.mean(len(replies) for _, replies in rows)
    figures = f"{calls:.0f} | {statistics.mean(sizes):,.0f} | {max(sizes):,}"
    print(f"| {name} | {found} of {len(rows)} | {figures} |", flush=True)
    return sizes


def directly(site, questions, render):
    from django_browser_ops.agents import BrowserTools
    from django_browser_ops.agents.replies import compact

    tools = BrowserTools(actor_id="a", run_id="r", render=render, max_age=3600)
    for question in questions:
        first = tools.inspect_page(site.url(f"/{question['page']}"))
        found = tools.find_in_page(first["operation_id"], question["question"])
        yield question, [compact(first), compact(found)]


async def over_mcp(command, questions, ask):
    from mcp import ClientSession, StdioServerParameters, stdio_client

    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:

        async def call(tool, **arguments):
            content = (await session.call_tool(tool, arguments)).content
            return "".join(getattr(each, "text", "") for each in content)

        await session.initialize()
        return [(question, await ask(call, question)) for question in questions]


def compare(site, questions):
    from django_browser_ops.backends.playwright.executable import find_executable
    from django_browser_ops.search.words import ASKING

    async def ours(call, question):
        first = await call("inspect_page", url=site.url(f"/{question['page']}"))
        operation_id = json.loads(first)["operation_id"]
        return [
            first,
            await call("find_in_page", operation_id=operation_id, query=question["question"]),
        ]

    async def theirs(call, question):
        first = await call("browser_navigate", url=site.url(f"/{question['page']}"))
        return [first] if holds(first, question) else [first, await call("browser_snapshot")]

    async def their_search(call, question):
        words = set(re.findall(r"\w+", question["question"].lower())) - ASKING
        regex = rf"/\b({'|'.join(sorted(words))})/i"
        first = await call("browser_navigate", url=site.url(f"/{question['page']}"))
        return [first, await call("browser_find", regex=regex)]

    subprocess.run(["npm", "install", "--silent", "--prefix", RIVAL_FOLDER, RIVAL], check=True)
    rival = [str(RIVAL_FOLDER / "node_modules/.bin/playwright-mcp"), "--headless", "--isolated"]
    rival += ["--executable-path", find_executable(None, playwrights_own="")]
    rival += ["--output-dir", str(RIVAL_FOLDER)]
    rival += ["--allowed-origins", site.url("")] + ["--no-sandbox"] * (os.geteuid() == 0)
    server = [sys.executable, "-m", "django", "runbrowsermcp", "--actor=a"]
    mine = report("Ours", asyncio.run(over_mcp(server, questions, ours)))
    ratios = [
        sum(mine) / sum(report(name, asyncio.run(over_mcp(rival, questions, ask))))
        for name, ask in (("Playwright MCP", theirs), ("With its browser_find", their_search))
    ]
    print("\nWe use {:.3f} and {:.3f} of their characters.".format(*ratios))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="not the questions set aside")
    parser.add_argument("--words", action="store_true", help="without the model")
    parser.add_argument("--render", default="browser")
    parser.add_argument("--mcp", action="store_true", help="one question a page; needs npm")
    options = parser.parse_args()
    questions = [each for each in QUESTIONS if each["set_aside"] != options.tuning]
    print("| System | Answer is there | Calls | Characters, mean | Most |\n" + "| --- " * 5 + "|")
    with deployment(SEARCH_MODEL=False if options.words else None), Site() as site:
        serve_pages(site)
        if options.mcp:
            compare(site, list({each["page"]: each for each in questions}.values()))
        elif max(report("Ours", list(directly(site, questions, options.render)))) > LIMIT:
            raise SystemExit(f"Some replies took over {LIMIT:,} characters together.")


if __name__ == "__main__":
    main()
