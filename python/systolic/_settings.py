"""Keyword arguments, which are named as the program's flags and reach it as their text."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias, TypedDict

import numpy as np
from numpy.typing import DTypeLike

from ._errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
ArraySize: TypeAlias = str | tuple[int, int]
Bandwidth: TypeAlias = str | float
Scratchpads: TypeAlias = str | float | tuple[float, float, float]

TRACE_FILES = frozenset(("vcd", "trace_events", "dram_trace"))
_SEPARATORS = {"array": "x", "sram_kb": ":", "shard": "/", "trace_ticks": ":"}
_WHEN_EMPTY = {"check": "none"}


class _CommonSettings(TypedDict, total=False):
    preset: str | None
    config: FilePath | None
    overlap: bool | None
    readout: str | None
    clock_mhz: float | None
    mapping: str | None
    objective: str | None
    dram: str | None
    sram_banks: int | str | None
    energy_table: FilePath | None
    dtype: DTypeLike | None
    threads: int | None


class SweepSettings(_CommonSettings, total=False):
    array: ArraySize | Iterable[ArraySize] | None
    pes: int | Iterable[int] | None
    dataflow: str | Iterable[str] | None
    sram_kb: Scratchpads | Iterable[Scratchpads] | None
    dram_bandwidth: Bandwidth | Iterable[Bandwidth] | None
    dram_latency: int | Iterable[int] | None
    shard: str | tuple[int, int] | None


class SimulatorSettings(_CommonSettings, total=False):
    array: ArraySize | None
    dataflow: str | None
    sram_kb: Scratchpads | None
    dram_bandwidth: Bandwidth | None
    dram_latency: int | None
    engine: str | None


class MachineSettings(SimulatorSettings, total=False):
    check: str | Sequence[str] | None
    kernel: str | None
    device: str | int | None
    chunk_bytes: int | None
    slice: int | None
    fma: bool | None


class ProductSettings(MachineSettings, total=False):
    complement_mask: bool | None
    ticks: int | None
    vcd: FilePath | None
    trace_events: FilePath | None
    dram_trace: FilePath | None
    trace_ticks: str | int | tuple[int, int] | None
    trace_pes: str | None
    force_trace: bool | None


class NetSettings(MachineSettings, total=False):
    values: bool | None
    seed: int | None
    dram_trace: FilePath | None
    force_trace: bool | None


class GraphSettings(MachineSettings, total=False):
    source: int | None
    path: tuple[int, int] | None
    undirected: bool | None
    zero_edges: bool | None
    format: str | None
    weight: str | None
    header: bool | None
    labels: bool | None
    decimal: str | None
    empty: str | float | None


def as_texts(settings: Mapping[str, object]) -> dict[str, bytes]:
    """A setting of None counts as not given."""
    return {
        name: as_bytes(as_text(name, value) or _WHEN_EMPTY.get(name, ""))
        for name, value in settings.items()
        if value is not None
    }


def as_bytes(path: FilePath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InputError(f"{path!r} holds a null character; remove it")
    return encoded


def as_text(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if name == "dtype":
        return str(np.dtype(value).name)  # type: ignore[call-overload]
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, Iterable):
        return _SEPARATORS.get(name, ",").join(as_text(name, part) for part in value)
    return str(value)
