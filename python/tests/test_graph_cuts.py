import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from support import command

from resurface import BadInputError, graph_cuts

GRIDS = [((35, 70), 4), ((33, 5), 8), ((3, 9, 17), 6), ((10, 9, 2), 26)]


def arcs_of(shape, offsets):
    """Rows of direction, tail and head, with nodes in row-major order."""
    nodes = {place: node for node, place in enumerate(np.ndindex(shape))}
    ends = ((d, node, tuple(offset + place)) for d, offset in enumerate(offsets) for place, node in nodes.items())
    return np.array([(d, tail, nodes[head]) for d, tail, head in ends if head in nodes])


def test_a_cut_is_the_cheapest_of_all(random):
    every = np.array(list(itertools.product([False, True], repeat=9)))
    for _ in range(20):
        terminals, capacities = random.integers(-20, 20, 9), random.integers(0, 8, (25, 2))
        edges = np.array([random.choice(9, 2, replace=False) for _ in capacities])  # some repeat
        tails, heads = every[:, edges[:, 0]], every[:, edges[:, 1]]
        costs = every @ np.maximum(terminals, 0) + ~every @ np.maximum(-terminals, 0)
        costs += (~tails & heads) @ capacities[:, 0] + (tails & ~heads) @ capacities[:, 1]
        cut = graph_cuts.cut_graph(terminals, edges, capacities)
        assert cut.cost == costs.min()
        assert_array_equal(cut.sink_side, every[costs == costs.min()].all(axis=0))


def test_a_dynamic_cut_is_the_one_from_scratch(random):
    terminals, capacities = random.integers(-60, 60, (40, 50)), random.integers(0, 30, (4, 40, 50))
    first = graph_cuts.cut_grid(terminals, capacities)
    terminals[10:20] += 40
    resumed, fresh = (graph_cuts.cut_grid(terminals, capacities // 2, start=start) for start in (first, None))
    assert resumed.cost == fresh.cost != first.cost
    assert_array_equal(resumed.sink_side, fresh.sink_side)


def test_a_dynamic_cut_keeps_the_route_that_it_starts_with():
    diamond = [5, 0, 0, -5], [[0, 1], [1, 3], [0, 2], [2, 3]]
    left, right = graph_cuts.cut_graph(*diamond, [9, 9, 0, 0]), graph_cuts.cut_graph(*diamond, [0, 0, 9, 9])
    assert (left.flows != right.flows).any()
    for start in left, right:
        assert_array_equal(graph_cuts.cut_graph(*diamond, 9, start=start).flows, start.flows)
    with pytest.raises(BadInputError, match="a flow per edge"):
        graph_cuts.cut_graph([1, -1], [[0, 1]], 9, start=left)


def test_a_graph_needs_no_edges():
    assert graph_cuts.cut_graph([3, -2], np.zeros((0, 2)), 1).sink_side.tolist() == [False, True]
    assert graph_cuts.cut_graph([], np.zeros((0, 2)), 1).cost == 0


@pytest.mark.parametrize("shape, neighbours", GRIDS)
def test_a_grid_is_cut_as_its_graph(random, shape, neighbours):
    terminals, capacities = random.integers(-60, 60, shape), random.integers(0, 80 // neighbours, (neighbours, *shape))
    arcs = arcs_of(shape, graph_cuts.neighbour_offsets(neighbours))
    along = capacities.reshape(neighbours, -1)[arcs[:, 0], arcs[:, 1]]
    expected = graph_cuts.cut_graph(terminals.ravel(), arcs[:, 1:], np.column_stack([along, 0 * along]))
    cut = graph_cuts.cut_grid(terminals, capacities, neighbours)
    assert 0.2 < cut.sink_side.mean() < 0.8 and cut.cost == expected.cost
    assert_array_equal(cut.sink_side, expected.sink_side.reshape(shape))


@pytest.mark.parametrize("shape, neighbours", GRIDS)
@pytest.mark.parametrize("swaps", [False, True])
def test_a_labelling_has_its_energy_and_gains_on_the_data_alone(random, shape, neighbours, swaps):
    costs, weights = random.integers(0, 100, (*shape, 4)), random.integers(0, 6, (neighbours // 2, *shape))
    pair = np.abs(np.arange(4)[:, None] - np.arange(4))
    arcs = arcs_of(shape, graph_cuts.neighbour_offsets(neighbours)[: neighbours // 2])
    rows, along = costs.reshape(-1, 4), weights.reshape(len(weights), -1)[arcs[:, 0], arcs[:, 1]]

    def energy_of(labels):
        return rows[np.arange(len(rows)), labels].sum() + along @ pair[labels[arcs[:, 1]], labels[arcs[:, 2]]]

    on_grid = graph_cuts.label_grid(costs, weights, pair, neighbours, swaps=swaps)
    on_graph = graph_cuts.label_graph(rows, arcs[:, 1:], along, pair, swaps=swaps)
    for labels, energy in on_grid, on_graph:
        assert energy == energy_of(labels.ravel()) < energy_of(rows.argmin(axis=1))


def test_the_potts_model_removes_a_speck():
    costs = np.tile([9, 9, 0], (5, 6, 1))
    costs[2, 2] = [0, 9, 9]
    assert graph_cuts.label_grid(costs, 2).energy == 8
    assert (graph_cuts.label_grid(costs, 3).labels == 2).all()


def test_segment_finds_a_disc_from_a_box_or_strokes(random):
    y, x = np.mgrid[:60, :90]
    disc = np.hypot(x - 55, y - 25) < 15
    image = np.where(disc[..., None], [200, 40, 40], [40, 90, 160]) + random.integers(0, 30, (60, 90, 3))
    assert_array_equal(graph_cuts.segment(image, (35, -5, 75, 45)), disc)
    assert_array_equal(graph_cuts.segment(image, foreground=disc & (y == 25), background=x < 9), disc)


def test_stereo_finds_two_shifts(random):
    right = random.integers(0, 256, (40, 70, 3))
    left = np.vstack([np.roll(right[:20], 3, axis=1), np.roll(right[20:], 7, axis=1)])
    found = graph_cuts.stereo(left, right, 12)
    assert (found[:17, 10:-3] == 3).all() and (found[23:, 10:-3] == 7).all()


def test_denoise_equals_the_command(photos, tmp_path):
    image, known = photos[0][80:100, 100:130], np.ones((20, 30), bool)
    known[5:9, 10:20] = False
    Image.fromarray(image).save(tmp_path / "in.png")
    Image.fromarray(known).convert("L").save(tmp_path / "known.png")
    flags = "--smoothness 3 --power 2 --truncation 200".split()
    command("tool", "denoise", tmp_path / "in.png", tmp_path / "out.png", "--mask", tmp_path / "known.png", *flags)
    assert_array_equal(graph_cuts.denoise(image, 3, 2, 200, known=known), Image.open(tmp_path / "out.png"))


GREY = np.zeros((4, 5), np.uint8)


@pytest.mark.parametrize(
    "function, arguments, cause",
    [
        (graph_cuts.cut_grid, [GREY + 0.5, 1], "Scale and round"),
        (graph_cuts.cut_grid, [GREY, 2**32 + 1], "from 0 to 16777216"),
        (graph_cuts.cut_grid, [GREY, np.ones((4, 5, 4), int)], r"broadcasts to \(4, 4, 5\)"),
        (graph_cuts.cut_grid, [GREY, 1, 6], "Give one of 4, 8"),
        (graph_cuts.cut_grid, [GREY[:0], 1], "shape"),
        (graph_cuts.cut_graph, [[1, 2], [[0, 2]], 1], "edges runs from 0 to 2"),
        (graph_cuts.cut_graph, [[1, 2], [[1, 1]], 1], "itself"),
        (graph_cuts.cut_graph, [[1, 2], [[0, 1]] * 256, 2**24], "summed"),
        (graph_cuts.label_grid, [np.zeros((4, 5, 2), int), 1, [[0, 1], [2, 0]]], "symmetric"),
        (graph_cuts.label_grid, [np.full((4, 5, 2), -1)], "costs runs from -1"),
        (graph_cuts.segment, [GREY], "nothing marks the object"),
        (graph_cuts.segment, [GREY, (0, 0, 5, 4)], "nothing marks the background"),
        (graph_cuts.segment, [GREY, (3, 3, 1, 1)], "holds none"),
        (graph_cuts.stereo, [GREY, GREY.T, 2], "right has the shape"),
        (graph_cuts.denoise, [GREY, 25, 3], "power"),
    ],
)
def test_wrong_arguments_are_refused(function, arguments, cause):
    with pytest.raises(BadInputError, match=cause):
        function(*arguments)
