import json
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import systolic

ROOT = Path(__file__).parents[2]
BUILD = Path(systolic.__file__).parents[2]


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("CI"):
        print("\nWith CI set, a skipped test is a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def rng():
    return np.random.default_rng(7)


class Program:
    """Runs systolic-sim in a folder, with keywords as flags and arrays as .npy files."""

    def __init__(self, folder):
        self.folder = folder
        self.path = shutil.which("systolic-sim", path=BUILD) or "systolic-sim"

    def run(self, *words, **flags):
        command = [self.path, *map(str, words)]
        for name, value in flags.items():
            command.append("--" + name.replace("_", "-"))
            if isinstance(value, np.ndarray):
                np.save(self.folder / name, value)
                command.append(f"{name}.npy")
            elif value is not True:
                command.append(str(value))
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def output(self, *words, **flags):
        done = self.run(*words, **flags)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def report(self, *words, **flags):
        self.output(*words, report="report.json", **flags)
        return json.loads((self.folder / "report.json").read_text())


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def script(tmp_path):
    """Runs Python source in an interpreter of its own."""

    def run(source):
        command = [sys.executable, "-c", "import numpy as np, systolic\n" + textwrap.dedent(source)]
        path = {"PYTHONPATH": str(Path(systolic.__file__).parents[1])}
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | path,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run


@pytest.fixture
def start_cluster(tmp_path):
    """Gives a client of a Dask cluster that listens on loopback alone."""
    distributed = pytest.importorskip("distributed")

    @contextmanager
    def start(workers, processes=True):
        # Each node has an HTTP server even without a dashboard, by default on every interface.
        http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        with distributed.LocalCluster(
            n_workers=0,
            threads_per_worker=1,
            processes=processes,
            host="127.0.0.1",
            protocol="tcp://",
            scheduler_kwargs=http,
            local_directory=str(tmp_path),
        ) as cluster:
            cluster.new_spec["options"].update(http)
            cluster.scale(workers)
            with distributed.Client(cluster) as client:
                client.wait_for_workers(workers)
                yield client

    return start
