import numpy as np
import pytest
from numpy.testing import assert_array_equal

from resurface import BadInputError, voting


def on_sphere(random, count):
    directions = random.normal(size=(count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def test_a_sphere_far_from_the_origin_is_told_from_outliers(random):
    points = np.vstack([on_sphere(random, 3000), random.uniform(-2, 2, (1000, 3))])
    found = voting.infer_structure(5 * points + 5e6)
    assert found.inliers[:3000].mean() > 0.98
    assert found.inliers[np.abs(np.linalg.norm(points, axis=1) - 1) > 0.2].mean() < 0.02
    assert np.median(np.abs((found.normals * points).sum(axis=1))[:3000]) > 0.999
    assert (found.saliencies[:3000].argmax(axis=1) == 0).mean() > 0.98
    assert 0.3 < found.sigma < 3


@pytest.mark.parametrize("dimensions", [2, 5])
def test_a_circle_gets_its_tangents_and_duplicates_share_them(dimensions):
    angles = np.tile(np.linspace(0, 2 * np.pi, 300, endpoint=False), 2)
    plane = np.eye(dimensions)[[0, -1]]
    found = voting.infer_structure(np.column_stack([np.cos(angles), np.sin(angles)]) @ plane, sigma=0.2)
    tangents = np.column_stack([-np.sin(angles), np.cos(angles)]) @ plane
    assert np.abs((found.tangents * tangents).sum(axis=1)).min() > 0.999
    assert (found.saliencies.argmax(axis=1) == dimensions - 2).all()
    assert found.sigma == pytest.approx(0.2)
    assert_array_equal(found.directions[:300], found.directions[300:])


def test_given_normals_settle_what_positions_leave_open():
    line = np.outer(np.arange(100), [1, 0, 0])
    found = voting.infer_structure(line, sigma=5, normals=np.tile([0, 3, 4], (100, 1)))
    assert np.abs(found.normals @ [0, 0.6, 0.8]).min() > 0.999
    assert (found.saliencies.argmax(axis=1) == 0).all()


def test_dense_votes_bridge_a_gap_in_a_line():
    along = np.array([x for x in np.arange(-30, 30, 0.5) if abs(x) > 2])
    heights = np.linspace(-4, 4, 17)
    votes = voting.dense_votes(
        np.column_stack([along, 0 * along]) + 1e6, np.column_stack([0 * heights, heights]) + 1e6, sigma=5
    )
    assert heights[votes.saliencies[:, 0].argmax()] == 0
    assert abs(votes.normals[8, 1]) > 0.999


def test_smooth_matches_are_kept(random):
    first = random.uniform(0, 500, (1200, 2))
    second = first + 20 * np.sin(first[:, ::-1] / 150)
    second[1000:] = random.uniform(0, 500, (200, 2))
    kept = voting.smooth_matches(first, second)
    assert (kept < 1000).sum() > 950 and (kept >= 1000).sum() < 10
    assert len(voting.smooth_matches(first[:0], second[:0])) == 0


def test_one_point_is_no_structure():
    assert not voting.infer_structure([[1, 2, 3]]).inliers.any()


@pytest.mark.parametrize(
    "points, options, cause",
    [
        (np.zeros((0, 3)), {}, "2 to 8"),
        (np.zeros((3, 100)), {}, "2 to 8"),
        ([[0, 1], [np.nan, 2]], {}, "NaN"),
        (np.eye(3), {"normals": np.eye(2)}, "normals has the shape"),
        (np.eye(3), {"sigma": 0}, "sigma"),
    ],
)
def test_wrong_arguments_are_refused(points, options, cause):
    with pytest.raises(BadInputError, match=cause):
        voting.infer_structure(points, **options)
