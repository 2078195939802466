import math
import os
from typing import Any, Unpack

import numpy as np

from . import _core
from ._calls import call
from ._operands import MatrixLike, as_operand
from ._results import Record, Records, Valued, heed
from ._settings import FilePath, GraphSettings, as_texts

_VERTEX_COLUMNS = {"sssp": "distance", "bfs": "hops", "components": "label", "scc": "label"}
_PAIR_COLUMNS = {"apsp": "distance", "widest": "width", "closure": "reaches"}


class GraphResult(Valued, Records):
    """`values` as an array, and as records: one for each vertex, or each connected pair."""

    @property
    def path(self) -> list[int] | None:
        """The vertices of the route that `path=` asked for; empty if there is none."""
        route: list[int] | None = self.report.get("path")
        return route

    def _make_records(self) -> list[Record]:
        algorithm = self.report["algorithm"]
        if column := _VERTEX_COLUMNS.get(algorithm):
            numbers = self._as_numbers(self.values.tolist())
            return [{"vertex": vertex, column: value} for vertex, value in enumerate(numbers)]
        if column := _PAIR_COLUMNS.get(algorithm):
            connected = np.ones(self.values.shape, bool) if self.present is None else self.present
            numbers = self._as_numbers(self.values[connected].tolist())
            return [
                {"source": source, "target": target, column: value}
                for (source, target), value in zip(
                    np.argwhere(connected).tolist(), numbers, strict=True
                )
            ]
        return [{algorithm: self.values.item()}]

    def _as_numbers(self, values: list[Any]) -> list[Any]:
        if not self._integer_infinities:
            return values
        limits = np.iinfo(self.values.dtype)
        infinities = {limits.max: math.inf, limits.min: -math.inf}
        return [infinities.get(value, value) for value in values]


def graph(
    algorithm: str, edges: MatrixLike | FilePath, **settings: Unpack[GraphSettings]
) -> GraphResult:
    """Runs `apsp`, `sssp`, `bfs`, `closure`, `widest`, `components`, `scc` or `triangles`.

    `edges` is a square matrix whose entry (u, v) is the edge from u to v, or a file's path.

        graph("sssp", roads, source=0, undirected=True).to_float()
    """
    texts = as_texts({"algorithm": algorithm, **settings})
    if isinstance(edges, str | os.PathLike):
        matrix, texts = None, texts | as_texts({"file": edges})
    else:
        matrix = as_operand("the graph", edges)
    outcome = call(lambda: _core.graph(matrix, texts))
    heed(outcome)
    name, vertices = algorithm.lower(), len(outcome["values"])
    dimensions = 2 if name in _PAIR_COLUMNS else 1 if name in _VERTEX_COLUMNS else 0
    return GraphResult(outcome, (vertices,) * dimensions)
