"""A network as a list of layers."""

import operator
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _core
from ._calls import call
from ._errors import InputError
from ._results import heed
from ._settings import FilePath, as_bytes

Sides: TypeAlias = int | tuple[int, ...]


@dataclass(frozen=True)
class Gemm:
    """`groups` independent products of an m by k matrix and a k by n one."""

    name: str
    m: int
    k: int
    n: int
    groups: int = 1
    macs: int = field(init=False)

    def __post_init__(self) -> None:
        _settle(self, ("m", "k", "n", "groups"), {})


@dataclass(frozen=True)
class Conv:
    """A convolution. `channels` and `filters` count all groups.

    `input`, `filter`, `stride`, `padding` and `dilation` are one number, or (height, width).
    `padding` may also be (top, bottom, left, right).
    """

    name: str
    input: Sides
    filter: Sides
    channels: int
    filters: int
    stride: Sides = 1
    padding: Sides = 0
    dilation: Sides = 1
    groups: int = 1
    batch: int = 1
    macs: int = field(init=False)

    def __post_init__(self) -> None:
        sides = {"input": 2, "filter": 2, "stride": 2, "padding": 4, "dilation": 2}
        _settle(self, ("channels", "filters", "groups", "batch"), sides)


Layer: TypeAlias = Gemm | Conv


def _settle(layer: Layer, counts: Iterable[str], sides: Mapping[str, int]) -> None:
    """Gives each field one form, so that equal layers compare equal, and checks the layer."""
    settled: dict[str, Any] = {name: operator.index(getattr(layer, name)) for name in counts}
    for name, length in sides.items():
        given = getattr(layer, name)
        values = [*map(operator.index, given if isinstance(given, Iterable) else [given])]
        if len(values) not in (1, 2, length):
            raise InputError(f"layer {layer.name!r}: {name} is {given}; give one number, or two")
        settled[name] = tuple(value for value in values for _ in range(length // len(values)))
    vars(layer).update(settled, name=str(layer.name).encode(errors="replace").decode())
    vars(layer).update(macs=_core.count_macs(layer))


class Layers(list[Layer]):
    """A list of `Conv` and `Gemm`. `left_out` counts a model's other operators, by name."""

    def __init__(self, layers: Iterable[Layer] = (), left_out: Mapping[str, int] | None = None):
        super().__init__(layers)
        self.left_out = dict(left_out or {})
        for layer in self:
            if not isinstance(layer, Gemm | Conv):
                raise TypeError(f"{layer!r} is no layer; use systolic.Conv or systolic.Gemm")

    @property
    def macs(self) -> int:
        return sum(layer.macs for layer in self)

    def save(self, path: FilePath) -> None:
        """Writes a layer list that `load_layers` and the program read."""
        _core.write_file(as_bytes(path), _core.format_layers(self).encode())


Network: TypeAlias = FilePath | Iterable[Layer]


def load_layers(name_or_path: FilePath) -> Layers:
    """Reads a layer list from a file, or gives a shipped one such as `resnet50`."""
    outcome = call(lambda: _core.load_layers(as_bytes(name_or_path)))
    heed(outcome)
    return Layers(Gemm(*row) if len(row) == 5 else Conv(*row) for row in outcome["layers"])


def as_layers(network: Network) -> Layers:
    layers = load_layers(network) if isinstance(network, str | os.PathLike) else Layers(network)
    if not layers:
        raise InputError("the network has no layer")
    return layers
