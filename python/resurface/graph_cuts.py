"""Exact minimum cuts and alpha-expansion, on grids and on any graph; and GrabCut, stereo and denoising by them.

Capacities and costs are whole numbers, which is what makes a cut exact and the same on every device.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import choice, dense, integers, numbers, require, stretched, whole
from ._images import bytes_of, channels_of, joined_like, mask_of, photo_of
from ._job import Device, perform
from ._native import MOST_CAPACITY, MOST_TERMINAL
from ._topology import Graph, Grid

__all__ = [
    "Cut",
    "Labelling",
    "cut_graph",
    "cut_grid",
    "denoise",
    "label_graph",
    "label_grid",
    "neighbour_offsets",
    "segment",
    "stereo",
]

Neighbours = Literal[4, 8, 6, 26]


class Cut(NamedTuple):
    sink_side: NDArray[np.bool_]  # the smallest of any minimum cut
    cost: int
    flows: NDArray[np.int32]  # a maximum flow, in the solver's own order of the edges


class Labelling(NamedTuple):
    labels: NDArray[np.uint16]
    energy: int


def neighbour_offsets(neighbours: Neighbours) -> NDArray[np.int32]:
    """A grid's directions, each as a step along the array's axes. The second half are the opposites of the first."""
    choice("neighbours", neighbours, (4, 8, 6, 26))
    return Grid((1, 1) if neighbours in (4, 8) else (1, 1, 1), neighbours).offsets


def _flows_of(start: Cut | None) -> NDArray[np.int32]:
    flows: ArrayLike = [] if start is None else start.flows
    return dense(integers("start.flows", flows, -MOST_CAPACITY, MOST_CAPACITY, ("m",)), np.int32)


def cut_grid(
    terminals: ArrayLike,
    capacities: ArrayLike,
    neighbours: Neighbours | None = None,
    *,
    start: Cut | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> Cut:
    """The minimum cut of an image with 4 (the default) or 8 neighbours, or of a volume with 6 or 26.

    `terminals` is each node's capacity from the source less that to the sink. capacities[d, y, x] is that of the arc
    from (y, x) along neighbour_offsets(neighbours)[d]; it broadcasts, so one number will do.

    With an earlier cut of the same grid as `start`, its flows are reused: a dynamic cut. That is quicker after a small
    change, and the result is the same.
    """
    links = integers("terminals", terminals, -MOST_TERMINAL, MOST_TERMINAL, ("y", "x"), ("z", "y", "x"))
    grid = Grid(links.shape, neighbours)
    arcs = integers("capacities", capacities, 0, MOST_CAPACITY)
    arcs = grid.per_arc(stretched("capacities", arcs, (len(grid.offsets), *links.shape)))
    sides, cost, flows = perform(
        lambda job: _native.cut_grid(job, grid.plan, arcs, grid.per_node(links, np.int32), _flows_of(start)),
        device,
        threads,
    )
    return Cut(sides[grid.nodes].view(np.bool_), cost, flows)


def cut_graph(
    terminals: ArrayLike,
    edges: ArrayLike,
    capacities: ArrayLike,
    *,
    start: Cut | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> Cut:
    """The minimum cut of n nodes with m edges, which are rows of two nodes.

    `terminals` is each node's capacity from the source less that to the sink. `capacities` is one number, one for each
    edge, or (m, 2): along each edge and against it. `start` is as in `cut_grid`, for the same edges.
    """
    links = dense(integers("terminals", terminals, -MOST_TERMINAL, MOST_TERMINAL, ("n",)), np.int32)
    graph = Graph(edges, len(links))
    given = integers("capacities", capacities, 0, MOST_CAPACITY, (), (graph.edge_count,), (graph.edge_count, 2))
    both_ways = np.broadcast_to(given if given.ndim == 2 else given[..., None], (graph.edge_count, 2))
    arcs = graph.per_arc("capacities", both_ways)
    sides, cost, flows = perform(
        lambda job: _native.cut_graph(job, graph.plan, arcs, links, _flows_of(start)), device, threads
    )
    return Cut(sides.view(np.bool_), cost, flows)


def _pair_costs(pair_costs: ArrayLike | None, labels: int) -> NDArray[np.int32]:
    whole("the last axis of costs", labels, 1, 4096)
    given = 1 - np.eye(labels, dtype=np.int32) if pair_costs is None else pair_costs
    return dense(integers("pair_costs", given, 0, MOST_CAPACITY, (labels, labels)), np.int32)


def label_grid(
    costs: ArrayLike,
    weights: ArrayLike = 1,
    pair_costs: ArrayLike | None = None,
    neighbours: Neighbours | None = None,
    *,
    swaps: bool = False,
    device: Device = "auto",
    threads: int | None = None,
) -> Labelling:
    """Labels an image or a volume by alpha-expansion, or with `swaps` by alpha-beta swap.

    The energy is costs[y, x, label] over the nodes, plus weights[d, y, x] * pair_costs[a, b] over the edges. `weights`
    broadcasts, and d is over the first half of neighbour_offsets. `pair_costs` is by default the Potts model.
    """
    data = integers("costs", costs, 0, 65535, ("y", "x", "labels"), ("z", "y", "x", "labels"))
    grid, pair = Grid(data.shape[:-1], neighbours), _pair_costs(pair_costs, data.shape[-1])
    edges = integers("weights", weights, 0, MOST_CAPACITY)
    edges = grid.per_arc(stretched("weights", edges, (len(grid.offsets) // 2, *data.shape[:-1])))
    data = grid.per_node(np.moveaxis(data, -1, 0), np.uint16)
    labels, energy = perform(lambda job: _native.label_grid(job, grid.plan, data, edges, pair, swaps), device, threads)
    return Labelling(labels[grid.nodes], energy)


def label_graph(
    costs: ArrayLike,
    edges: ArrayLike,
    weights: ArrayLike = 1,
    pair_costs: ArrayLike | None = None,
    *,
    swaps: bool = False,
    device: Device = "auto",
    threads: int | None = None,
) -> Labelling:
    """As label_grid, with costs[node, label], edges that are rows of two nodes, and one weight or one for each edge."""
    data = dense(integers("costs", costs, 0, 65535, ("n", "labels")).T, np.uint16)
    graph, pair = Graph(edges, data.shape[1]), _pair_costs(pair_costs, len(data))
    given = integers("weights", weights, 0, MOST_CAPACITY, (), (graph.edge_count,))
    arcs = graph.per_arc("weights", np.broadcast_to(given[..., None], (graph.edge_count, 2)))
    return Labelling(
        *perform(lambda job: _native.label_graph(job, graph.plan, data, arcs, pair, swaps), device, threads)
    )


def segment(
    image: ArrayLike,
    box: tuple[int, int, int, int] | None = None,
    *,
    foreground: ArrayLike | None = None,
    background: ArrayLike | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """GrabCut: the object in an 8-bit image, from a box round it, from masks of strokes, or from both.

    The box is (x0, y0, x1, y1), up to but not including x1 and y1.
    """
    unknown, is_background, is_object = range(3)  # the library's Hint
    photo = photo_of("image", image)
    hints = np.full(photo.shape[:2], unknown if box is None else is_background, np.uint8)
    if box is not None:
        x0, y0, x1, y1 = np.maximum(integers("box", box, -(2**31), 2**31, (4,)), 0)
        hints[y0:y1, x0:x1] = unknown
        require((hints == unknown).any(), f"the box {box} holds none of the image. Give left, top, right and bottom.")
    for name, strokes, hint in (("background", background, is_background), ("foreground", foreground, is_object)):
        if strokes is not None:
            hints[mask_of(name, strokes, photo) != 0] = hint
    require(box is not None or (hints == is_object).any(), "nothing marks the object. Give box or foreground.")
    require((hints == is_background).any(), "nothing marks the background. Give a smaller box, or background.")
    return perform(lambda job: _native.segment(job, photo, hints), device, threads).astype(np.bool_)


def stereo(
    left: ArrayLike, right: ArrayLike, disparities: int, *, device: Device = "auto", threads: int | None = None
) -> NDArray[np.uint16]:
    """For a rectified 8-bit pair, the disparities d from 0 to disparities - 1: left pixel x shows right pixel x - d."""
    first = photo_of("left", left)
    second = numbers("right", photo_of("right", right), first.shape)
    count = min(whole("disparities", disparities, 1, 4096), first.shape[1])
    return perform(lambda job: _native.stereo(job, first, second, count), device, threads)


def denoise(
    image: ArrayLike,
    smoothness: int = 25,
    power: Literal[1, 2] = 1,
    truncation: int = 65025,
    *,
    known: ArrayLike | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """Restores each channel of an 8-bit image, and fills in the pixels where `known` is 0.

    It minimises the squared change, plus smoothness * min(step^power, truncation) between neighbours.
    """
    noisy = bytes_of("image", image)
    mask = mask_of("known", np.ones(noisy.shape[:2], np.uint8) if known is None else known, noisy)
    require(mask.any(), "known marks every pixel as missing. Make it true where pixels are known.")
    costs = (
        whole("smoothness", smoothness, 0, 10_000),
        whole("power", power, 1, 2),
        whole("truncation", truncation, 1, 65025),
    )

    def work(job: _native.Job) -> list[NDArray[np.uint16]]:
        return [_native.denoise(job, dense(channel, np.uint8), mask, *costs) for channel in channels_of(noisy)]

    return dense(joined_like(noisy, perform(work, device, threads)), np.uint8)
