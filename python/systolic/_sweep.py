from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from numbers import Real
from queue import SimpleQueue
from typing import Any, Protocol, Unpack, cast

from . import _core
from ._calls import call
from ._checkpoint import Checkpoint
from ._errors import InputError, RunError
from ._layers import Layers, Network, as_layers
from ._results import Record, Records, Reported, heed
from ._settings import FilePath, SweepSettings, as_text, as_texts

_AXES = ("array", "pes", "dataflow", "sram_kb", "dram_bandwidth", "dram_latency")
# A task is long enough to be worth sending, and short enough to lose.
_MOST_LAYERS_A_TASK = 2048
_TASKS_WANTED = 256
_MOST_TASKS_PENDING = 4096


class DaskClient(Protocol):
    def get_executor(self) -> Executor: ...
    def submit(self, function: Any, /, *arguments: Any, pure: bool = ...) -> Any: ...


class SweepResult(Reported, Records):
    """A record for each design, with the columns of the program's CSV.

    `resumed` is how many designs came from the checkpoint.
    """

    def __init__(self, outcome: _core.Outcome, resumed: int) -> None:
        super().__init__(outcome)
        self.resumed = resumed

    def _make_records(self) -> list[Record]:
        return list(self.report["designs"])


def sweep(
    layers: Network,
    *,
    executor: Executor | DaskClient | None = None,
    checkpoint: FilePath | None = None,
    **settings: Unpack[SweepSettings],
) -> SweepResult:
    """Runs a network on every combination of the lists given, and marks the Pareto front.

    The designs go to `executor`, or else to this process's threads. Each finished one is added to
    the file `checkpoint`, and those already in it are not run again. The other keywords are the
    flags of `systolic-sim sweep`.

        sweep("resnet50", pes=1024, sram_kb=[64, 512], dram_bandwidth=[16, 64])
    """
    start = time.perf_counter()
    network = as_layers(layers)
    plan = _core.Sweep(as_texts(_with_lists_as_text(settings)))
    common, designs = plan.common(), plan.designs()
    saved = None if checkpoint is None else Checkpoint(checkpoint, network, common)
    costs = {place: saved[each] for place, each in enumerate(designs) if saved and each in saved}
    resumed = len(costs)

    def keep(places: list[int], found: list[_core.Cost]) -> None:
        costs.update(zip(places, found, strict=True))
        if saved:
            saved.add((designs[place], costs[place]) for place in places)

    missing = [place for place in range(len(designs)) if place not in costs]
    size = max(min(len(missing) // _TASKS_WANTED, _MOST_LAYERS_A_TASK // len(network)), 1)
    batches = (missing[first : first + size] for first in range(0, len(missing), size))
    evaluate = partial(evaluate_designs, _core.VERSION, network, common)
    with _submitter(executor, plan.threads()) as submit:
        _run_all(batches, lambda batch: submit(evaluate, [designs[at] for at in batch]), keep)

    in_order = [costs[place] for place in range(len(designs))]
    outcome = call(lambda: plan.collect(network, in_order, time.perf_counter() - start))
    heed(outcome)
    return SweepResult(outcome, resumed)


def evaluate_designs(
    version: str, layers: Layers, common: _core.Common, designs: list[_core.Design]
) -> list[_core.Cost]:
    """What a worker runs."""
    if version != _core.VERSION:
        raise RunError(f"a worker has systolic {_core.VERSION}; install {version} there too")
    return call(lambda: _core.evaluate(layers, common, designs), quick=True)


def _with_lists_as_text(settings: Mapping[str, object]) -> dict[str, object]:
    return {
        name: _axis(name, value) if name in _AXES else value for name, value in settings.items()
    }


def _axis(name: str, given: object) -> object:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return given
    values = list(given)
    if not values:
        raise InputError(f"{name} is empty, which leaves no design; give a value, or leave it out")
    if isinstance(given, tuple) and all(isinstance(value, Real) for value in values):
        if name == "array":
            return given
        if name == "sram_kb" and len(values) == 3:
            raise InputError(
                f"sram_kb={given} is ambiguous; write {values} for three designs, or [{given}] "
                "for one with three sizes"
            )
    return ",".join(as_text(name, value) for value in values)


@contextmanager
def _submitter(
    executor: Executor | DaskClient | None, threads: int
) -> Iterator[Callable[..., Future[list[_core.Cost]]]]:
    if executor is None:
        stop = _core.Stop()
        with ThreadPoolExecutor(threads, initializer=stop.watch) as pool:
            try:
                yield pool.submit
            finally:
                stop.set()
    elif hasattr(executor, "get_executor"):
        # Dask's own futures outlive a worker that dies holding a result. Its executor's do not.
        yield partial(cast("DaskClient", executor).submit, pure=False)
    elif hasattr(executor, "submit"):
        yield executor.submit
    else:
        raise TypeError(f"{executor!r} is neither a concurrent.futures executor nor a Dask client")


def _run_all(
    batches: Iterable[list[int]],
    submit: Callable[[list[int]], Future[list[_core.Cost]]],
    keep: Callable[[list[int], list[_core.Cost]], None],
) -> None:
    """Keeps each batch as it finishes. An error or Ctrl-C cancels those not yet begun."""
    pending: dict[Future[list[_core.Cost]], list[int]] = {}
    finished: SimpleQueue[Future[list[_core.Cost]]] = SimpleQueue()

    def keep_next() -> None:
        future = finished.get()
        keep(pending.pop(future), future.result())

    try:
        for batch in batches:
            future = submit(batch)
            pending[future] = batch
            future.add_done_callback(finished.put)
            while not finished.empty() or len(pending) >= _MOST_TASKS_PENDING:
                keep_next()
        while pending:
            keep_next()
    finally:
        for future in pending:
            if not future.done():
                future.cancel()
        for future, batch in pending.items():
            if future.done() and not future.cancelled() and future.exception() is None:
                keep(batch, future.result())
