"""Starting each system's runner, and asking it for a round."""

import json
import os
import subprocess
import sys
import tempfile

from tests.benchmarks.processes import cpu_by_part
from tests.benchmarks.rivals import python_with
from tests.benchmarks.speed.runners.protocol import ANSWER
from tests.benchmarks.speed.workloads import SELECTOR

RIVALS = ("crawl4ai==0.9.5", "scrapy-playwright==0.0.48")
SYSTEMS = {
    "ours-sqlite": ["ours"],
    "ours-no-wait-for": ["ours", "--no-wait-for"],
    "ours-postgresql": ["ours", "--postgresql"],
    "ours-no-browser": ["ours", "--no-wait-for", "--no-browser"],
    "ours-list": ["our_list"],
    "crawl4ai": ["crawl"],
    "scrapy-playwright": ["spider"],
    "bare-playwright": ["bare"],
    "devtools-alone": ["floor"],
    "browser-per-job": ["recipe"],
}
BROWSERS = [system for system, command in SYSTEMS.items() if "--no-browser" not in command]


class Runner:
    def __init__(self, system, concurrency, *, processes, executable, rivals):
        module, *flags = SYSTEMS[system]
        python = python_with(RIVALS, rivals) if module in ("crawl", "spider") else sys.executable
        self.system = system
        self._folder = tempfile.TemporaryDirectory()
        self._process = subprocess.Popen(
            [python, "-m", f"{__package__}.runners.{module}", *flags],
            env=os.environ
            | {
                "BENCHMARK_CONCURRENCY": str(concurrency),
                "BENCHMARK_PROCESSES": str(processes),
                "BENCHMARK_EXECUTABLE": executable,
                "CRAWL4_AI_BASE_DIRECTORY": self._folder.name,
                "CRAWL4AI_NO_CLOUD_NOTICE": "1",
                "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.pid = self._process.pid

    def __enter__(self):
        self._answer()
        return self

    def __exit__(self, *exc_info):
        with self._folder:
            self._process.communicate(timeout=60)

    def round(self, pages):
        before = cpu_by_part(self.pid)
        print(
            json.dumps({"pages": pages, "selector": SELECTOR}), file=self._process.stdin, flush=True
        )
        answer = self._answer()
        if answer["wrong"]:
            sys.exit(f"{self.system} gave a wrong answer: {answer['wrong'][0]!r}")
        return answer | {"count": len(pages), "cpu": cpu_by_part(self.pid) - before}

    def _answer(self):
        for line in self._process.stdout:
            if line.startswith(ANSWER):
                return json.loads(line.removeprefix(ANSWER))
        sys.exit(f"{self.system} has ended.")
