#!/usr/bin/env python3
"""How long a 16x16 run of 500 ticks takes to open, beside an empty page in the same browser."""

import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "tests/page"))

from browser import Browser  # noqa: E402

ROUNDS = 7
FLOOR_SECONDS = 1.0
RUNS = {
    "os, int8": "--m 16 --k 469 --n 16 --dtype int8",
    "ws, float64": "--m 453 --k 16 --n 16 --dtype float64 --dataflow ws",
}


def seconds_to_open(browser: Browser, page: Path) -> float:
    """From the start of the navigation until the page has been painted."""
    browser.open(page)
    if browser.problems:
        raise RuntimeError(f"{page.name} did not open cleanly: {browser.problems}")
    return browser.evaluate("performance.now()") / 1000


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, closing(Browser()) as browser:
        pages = {name: Path(folder, f"{name}.html") for name in ("empty", *RUNS)}
        pages["empty"].write_text("<!doctype html><title>empty</title>")
        for name, flags in RUNS.items():
            outputs = ["--html", pages[name], "--out", "/dev/null", "--quiet"]
            subprocess.run([ROOT / "build/systolic-sim", *flags.split(), *outputs], check=True)
        rounds = [
            {name: seconds_to_open(browser, page) for name, page in pages.items()}
            for _ in range(ROUNDS)
        ]
        best = {name: min(times[name] for times in rounds) for name in pages}
        for name in RUNS:
            seconds = best[name]
            verdict = "MISSED" if seconds > FLOOR_SECONDS else "met"
            what = f"seconds to open 16x16, 500 ticks, {name}"
            print(
                f"| {what:<52} | {seconds:>8.2f} | ≤ {FLOOR_SECONDS:<5g} |         "
                f"| {verdict:<9} | {seconds / best['empty']:.1f} times an empty page; "
                f"{pages[name].stat().st_size / 1e6:.1f} MB |"
            )
    return int(any(best[name] > FLOOR_SECONDS for name in RUNS))


if __name__ == "__main__":
    sys.exit(main())
