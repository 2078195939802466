import operator
import sys
from typing import Any, Self, Unpack

from numpy.typing import NDArray

from . import _core
from ._calls import call, is_quick
from ._errors import InputError
from ._operands import MatrixLike, as_operand
from ._results import heed
from ._settings import SimulatorSettings, as_texts


class _Registers(dict[str, NDArray[Any]]):
    """Refuses what looks like setting a register."""

    def __setitem__(self, name: str, values: NDArray[Any]) -> None:
        raise TypeError("registers are read-only; dict(registers) is a copy that you can change")

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Simulator:
    """A product that runs a tick at a time. It keeps copies of A and B.

    After Ctrl-C it stands at some earlier tick than was asked for, and can go on from there.

        simulator = Simulator(a, b, array="4x4")
        simulator.step(3).registers()["acc"]
    """

    def __init__(
        self,
        a: MatrixLike,
        b: MatrixLike,
        semiring: str = "arithmetic",
        **settings: Unpack[SimulatorSettings],
    ) -> None:
        left, right = as_operand("A", a), as_operand("B", b, vector_is_column=True)
        texts = as_texts({"semiring": semiring, **settings})
        shape = left.rows, left.cols, right.cols
        self._engine = call(lambda: _core.Simulator(left, right, texts), is_quick(*shape, texts))
        self._is_quick = is_quick(*shape, {})
        heed(self._engine.remarks())

    @property
    def engine(self) -> str:
        """The engine's name: `systemc`, `fast` or `rtl`."""
        return self._engine.engine()

    @property
    def array(self) -> tuple[int, int]:
        """The rows and columns of PEs."""
        return self._engine.array()

    @property
    def tick(self) -> int:
        """Clock edges so far."""
        return self._engine.tick()

    @property
    def stall_ticks(self) -> int:
        """Those of them on which memory froze the array."""
        return self._engine.stall_ticks()

    @property
    def total_ticks(self) -> int:
        """Clock edges of the whole run."""
        return self._engine.total_ticks()

    @property
    def finished(self) -> bool:
        """The last result has left the array, and has been written back."""
        return self._engine.finished()

    def step(self, ticks: int = 1) -> Self:
        """Runs that many ticks, or fewer if the product finishes first."""
        if operator.index(ticks) < 0:
            raise InputError("a simulator cannot step back; make a new one, and step that forward")
        call(lambda: self._engine.advance(min(int(ticks), sys.maxsize)), self._is_quick)
        return self

    def run(self) -> Self:
        """Runs to the end."""
        return self.step(sys.maxsize)

    def registers(self) -> dict[str, NDArray[Any]]:
        """Each register's values now, shaped as the array, under the waveform's names.

        They are a copy, and read-only, since writing to it would change nothing in the array.
        """
        registers = call(self._engine.registers, self._is_quick)
        for values in registers.values():
            values.flags.writeable = False
        return _Registers(registers)

    def values(self) -> NDArray[Any]:
        """The matrix C as it stands: each output's sum so far."""
        return call(self._engine.values, self._is_quick)

    def __repr__(self) -> str:
        rows, cols = self.array
        return f"<Simulator: {rows}x{cols} on {self.engine}, after tick {self.tick}>"
