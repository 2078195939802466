"""Compares JSON with what the first release wrote. Keys may have been added since, but no more.

`reports.py STORED.json` compares the current folder's reports with those stored under their names.
"""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Under these keys only the presence of a value is promised: it is measured, or names the machine.
VARYING = {"seconds", "transfer_seconds", "compile_seconds", "macs_per_second", "matching_array"}
VARYING |= {"device", "opencl"}


def differences(released: Any, now: Any, place: str = "", varies: bool = False) -> Iterator[str]:
    if isinstance(released, dict) and isinstance(now, dict):
        for key, value in released.items():
            if key in now:
                yield from differences(value, now[key], f"{place}/{key}", varies or key in VARYING)
            else:
                yield f"{place}/{key} is gone"
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        for index, pair in enumerate(zip(released, now, strict=True)):
            yield from differences(*pair, f"{place}/{index}", varies)
    elif type(released) is not type(now) or not (varies or same(released, now)):
        yield f"{place} was {released!r}, and is {now!r}"


def same(released: Any, now: Any) -> bool:
    return math.isclose(released, now) if isinstance(released, float) else released == now


def check(stored: Path, now: dict[str, Any]) -> None:
    assert len(list(differences({"a": [1, 2.0], "b": 0}, {"a": [1, 2.1], "c": 0}))) == 2
    if found := list(differences(json.loads(stored.read_text()), now)):
        sys.exit("\n".join(found))


if __name__ == "__main__":
    reports = {path.name: json.loads(path.read_text()) for path in Path().glob("*.json")}
    check(Path(sys.argv[1]), reports)
