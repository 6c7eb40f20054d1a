"""A real `dask scheduler` and `dask worker` processes, on this machine's loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from distributed import Client

_ROOT = Path(__file__).resolve().parents[2]
_PRIVATE = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return result


class Loopback:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "address.json")

    def __enter__(self):
        def address():
            with suppress(OSError, ValueError):
                return json.loads((self.folder / "address.json").read_bytes())["address"]

        try:
            self.address = until(address)
            self.client = Client(self.address, set_as_default=False, timeout=10)
        except BaseException:
            self.scheduler.kill()
            raise
        return self

    def __exit__(self, *_):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()

    def _start(self, *arguments, path=_ROOT, **variables):
        command = [sys.executable, "-m", "dask", *arguments, *_PRIVATE]
        environment = os.environ | {"PYTHONPATH": str(path), **variables}
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(command, cwd=self.folder, env=environment, stderr=log)

    def add(self, *threads, **options):
        """Start a worker with each number of threads, and return them once they have joined."""
        flags = "--no-nanny", "--local-directory", str(self.folder), "--nthreads"
        new = [self._start("worker", self.address, *flags, str(n), **options) for n in threads]
        self.workers += new
        self.settle()
        return new

    def remove(self, worker):
        worker.kill()
        worker.wait()
        self.settle()

    def settle(self):
        """Wait until the scheduler knows of the living workers, and of no others."""
        until(lambda: len(self.client.nthreads()) == sum(w.poll() is None for w in self.workers))
