"""Lays arrays out in the order of the nodes and arcs that the graph-cut solvers use."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import Number, choice, dense, integers, require


class Grid:
    """A lattice over an array of 2 or 3 axes. Its nodes run tile by tile, and the last tiles have spare ones."""

    def __init__(self, shape: tuple[int, ...], neighbours: int | None) -> None:
        require(0 < np.prod(shape, dtype=float) < 1e9, f"the grid has the shape {shape}. Give 1 to 1e9 nodes.")
        kinds = (4, 8) if len(shape) == 2 else (6, 26)
        neighbours = kinds[0 if neighbours is None else choice("neighbours", neighbours, kinds)]
        self.plan = neighbours, [*shape[::-1], 1][:3]
        nodes, self._count, steps = _native.grid_layout(self.plan)
        self.nodes = nodes.reshape(shape)
        self.offsets = steps[:, len(shape) - 1 :: -1]

    def per_node(self, values: NDArray[Any], dtype: type[Number]) -> NDArray[Number]:
        """The last axes of `values` are the grid's."""
        spread = np.zeros((*values.shape[: -self.nodes.ndim], self._count), dtype)
        spread[..., self.nodes] = values
        return spread

    def per_arc(self, values: NDArray[Any]) -> NDArray[np.int32]:
        """The first axis of `values` is the direction. Arcs that leave the grid get 0."""
        arcs = self.per_node(values, np.int32)
        for row, offset in zip(arcs, self.offsets):
            for axis in np.flatnonzero(offset):
                row[self.nodes.take(-1 if offset[axis] > 0 else 0, axis)] = 0
        return arcs


class Graph:
    """Compressed sparse rows with two arcs for each edge. Edges between the same two nodes become one."""

    def __init__(self, edges: ArrayLike, count: int) -> None:
        ends = integers("edges", edges, 0, count - 1, ("m", 2)).astype(np.int64)
        require((ends[:, 0] != ends[:, 1]).all(), "edges joins a node to itself. Leave such loops out.")
        self.edge_count = len(ends)
        keys, self._arcs = np.unique((ends * count + ends[:, ::-1]).ravel(), return_inverse=True)
        first_arcs = np.searchsorted(keys, np.arange(count + 1) * count)
        self.plan = dense(first_arcs, np.uint32), dense(keys % count, np.uint32)

    def per_arc(self, name: str, values: NDArray[Any]) -> NDArray[np.int32]:
        """`values` has a row for each edge: along it, and against it."""
        sums = np.bincount(self._arcs, values.ravel()).astype(np.int64)
        return dense(integers(f"{name}, summed over repeated edges,", sums, 0, _native.MOST_CAPACITY), np.int32)
