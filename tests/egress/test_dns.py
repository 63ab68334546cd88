import subprocess
import sys

FORKING = """
import asyncio, os
from django_browser_ops.egress.dns import resolve

def look_up():
    print(*asyncio.run(asyncio.wait_for(resolve("127.0.0.1"), 20)), flush=True)

look_up()
if os.fork():
    os.wait()
else:
    look_up()
"""


def test_a_forked_child_can_still_resolve():
    done = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True)
    assert done.stdout.split() == ["127.0.0.1", "127.0.0.1"], done.stderr
