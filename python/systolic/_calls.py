"""Calls into the core that Ctrl-C can leave, whatever the core is doing."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from . import _core
from ._errors import OutOfMemoryError
from ._settings import TRACE_FILES

Result = TypeVar("Result")

# A signal that another thread took does not end a wait.
_SECONDS_A_WAIT = 0.1
_SECONDS_TO_STOP = 0.25
# Up to here a thread would cost more than Ctrl-C can gain.
_MOST_QUICK_PRODUCTS = 2**24
_QUICK_TO_START = {b"auto", b"fast", b"eigen", b"none"}


def call(work: Callable[[], Result], quick: bool = False) -> Result:
    """Some work, such as an OpenCL kernel, cannot be stopped. It is left to end by itself."""
    try:
        if quick or threading.current_thread() is not threading.main_thread():
            return work()
        return _on_another_thread(work)
    except MemoryError:
        raise OutOfMemoryError(_core.OUT_OF_MEMORY) from None


def is_quick(m: int, k: int, n: int, texts: "_core.Texts") -> bool:
    """Whether such a product has no long stretch in which it is deaf to signals."""
    return (
        (m or 1) * (k or 1) * (n or 1) <= _MOST_QUICK_PRODUCTS
        and {texts.get("engine", b"auto"), texts.get("check", b"none")} <= _QUICK_TO_START
        and TRACE_FILES.isdisjoint(texts)
    )


def _on_another_thread(work: Callable[[], Result]) -> Result:
    stop = _core.Stop()
    future: Future[Result] = Future()

    def run() -> None:
        stop.watch()
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    try:
        try:
            threading.Thread(target=run, name="systolic", daemon=True).start()
        except RuntimeError:  # The system, or an interpreter that is exiting, has none to give.
            return work()
        while not future.done():
            wait([future], _SECONDS_A_WAIT)
    except BaseException:
        stop.set()
        wait([future], _SECONDS_TO_STOP)
        raise
    return future.result()
