import pytest


@pytest.fixture
def start_worker(manage, loopback):
    def start_worker(concurrency=1):
        worker = manage("runbrowserworker", f"--concurrency={concurrency}")
        return worker.until_it_prints("is ready")

    return start_worker
