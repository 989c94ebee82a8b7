from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from resurface import BadInputError, Camera, NoReconstructionError, sfm

LENS = Camera.centred(641, 481, 500)


def looking_in(angle, lens=LENS):
    forward = np.array([-np.sin(angle), 0.3 * np.cos(3 * angle), np.cos(angle)])
    forward /= np.linalg.norm(forward)
    right = np.cross([0, 1, 0], forward)
    right /= np.linalg.norm(right)
    return replace(
        lens, name=str(angle), rotation=np.array([right, np.cross(forward, right), forward]), centre=-4 * forward
    )


def pixels_of(camera, points):
    """By the formulas of a pinhole and of an equidistant fisheye."""
    local = (points - camera.centre) @ camera.rotation.T
    plane = local[:, :2] / local[:, 2:]
    if camera.lens == "fisheye":
        radius = np.linalg.norm(plane, axis=1, keepdims=True)
        plane *= np.arctan(radius) / radius
    return plane * camera.matrix[0, 0] + camera.matrix[:2, 2]


def observe(cameras, points, random):
    rows = random.permutation(len(cameras) * len(points))
    pixels = np.vstack([pixels_of(camera, points) for camera in cameras])
    return sfm.Observations(rows // len(points), rows % len(points), pixels[rows])


@pytest.fixture
def points(random):
    return random.uniform(-1, 1, (300, 3))


@pytest.mark.parametrize("lens", [LENS, replace(LENS, lens="fisheye")])
def test_poses_are_found_among_outliers(random, points, lens):
    first, second = looking_in(0.2, lens), looking_in(0.7, lens)
    seen = pixels_of(second, points)
    seen[200:] = random.uniform(0, 480, (100, 2))

    posed, inliers = sfm.absolute_pose(lens, points, seen, 1)
    assert_array_equal(inliers, np.arange(200))
    assert_allclose(posed.rotation, second.rotation, atol=1e-6)
    assert_allclose(posed.centre, second.centre, atol=1e-6)

    posed, inliers = sfm.relative_pose(first, lens, pixels_of(first, points), seen, 0.1)
    baseline = second.centre - first.centre
    assert_array_equal(inliers[:200], np.arange(200))
    assert len(inliers) < 203 and posed.lens == lens.lens
    assert_allclose(posed.rotation, second.rotation, atol=1e-3)
    assert_allclose(posed.centre, first.centre + baseline / np.linalg.norm(baseline), atol=1e-3)


def test_triangulation_names_the_wrong_observations(random, points):
    cameras = [looking_in(0.3 * i) for i in range(5)]
    which, of, pixels = (column[:1400] for column in observe(cameras, points, random))
    wrong = (which == 2) & (np.bincount(of)[of] == 5)
    pixels[wrong] += [0, 50]
    found = sfm.triangulate(cameras, ([*which, 0], [*of, 301], [*pixels, (1, 1)]))
    assert_allclose(found.points[:300], points, atol=1e-5)
    assert found.points.shape == (302, 3) and np.isnan(found.points[300:]).all()
    assert_array_equal(found.inliers, [*~wrong, False])


def test_adjustment_recovers_the_shape_and_the_focal_length(random, points):
    truth = [looking_in(0.4 * i) for i in range(8)]
    seen = observe(truth, points, random)
    wrong = Camera.centred(641, 481, 530).matrix
    start = [replace(camera, matrix=wrong, centre=camera.centre + random.normal(0, 0.03, 3)) for camera in truth]
    rough = points + random.normal(0, 0.02, points.shape)
    rough[7] = np.nan
    cameras, moved, converged = sfm.bundle_adjust(start, rough, seen)
    assert converged and np.isnan(moved[7]).all() and cameras[3].name == truth[3].name
    assert [camera.matrix[0, 0] for camera in cameras] == [pytest.approx(500, abs=0.1)] * 8
    kept = np.arange(300) != 7
    assert_allclose(cameras[5].project(moved[kept]), pixels_of(truth[5], points[kept]), atol=0.02)
    ratios = np.linalg.norm(moved[8:] - moved[0], axis=1) / np.linalg.norm(points[8:] - points[0], axis=1)
    assert np.ptp(ratios) < 1e-3

    held = sfm.bundle_adjust(start, rough, seen, focal_length=False, distortion=False, max_iterations=1)
    assert not held.converged and not held.cameras[0].distortion.any()
    assert_array_equal(held.cameras[0].matrix, wrong)


@pytest.mark.parametrize("kind", ["centres", "points", "distance", "motion", "start"])
def test_priors_give_the_true_size(random, points, kind):
    truth = [looking_in(0.4 * i) for i in range(6)]
    seen = observe(truth, points, random)
    a, b = truth[1], truth[4]
    priors = {
        "centres": [sfm.CentrePrior(i, camera.centre, 0.01) for i, camera in enumerate(truth)],
        "points": [sfm.PointPrior(i, points[i], (0.001, 0.001, 0.002)) for i in range(10, 15)],
        "distance": [sfm.DistancePrior(10, 20, np.linalg.norm(points[10] - points[20]), 1e-3)],
        "motion": [sfm.MotionPrior(1, 4, b.rotation @ a.rotation.T, a.rotation @ (b.centre - a.centre), 1e-3, 1e-3)],
        "start": [sfm.StartPosePrior(1e-6, 1e-6)],
    }[kind]
    start = truth if kind == "start" else [replace(camera, centre=1.03 * camera.centre) for camera in truth]
    rough = 1.03 * points
    rough[3] = np.nan  # so the later points are renumbered
    moved = sfm.bundle_adjust(start, rough, seen, focal_length=False, distortion=False, priors=priors).points
    assert np.linalg.norm(moved[50] - moved[60]) == pytest.approx(np.linalg.norm(points[50] - points[60]), rel=1e-3)
    for wrong, cause in (sfm.PointPrior(3, (0, 0, 0), 1), "NaN"), (sfm.CentrePrior(0, (0, 0, 0), 0), "sigma"):
        with pytest.raises(BadInputError, match=cause):
            sfm.bundle_adjust(start, rough, seen, priors=[wrong])


def test_too_few_points_give_no_pose(points):
    pixels = pixels_of(looking_in(0), points[:2])
    with pytest.raises(NoReconstructionError, match="2 points"):
        sfm.absolute_pose(LENS, points[:2], pixels)
    with pytest.raises(NoReconstructionError, match="2 matches"):
        sfm.relative_pose(LENS, LENS, pixels, pixels)
    assert sfm.triangulate([], ([], [], np.zeros((0, 2)))).points.shape == (0, 3)


@pytest.mark.parametrize(
    "camera, observations, cause",
    [
        (LENS, ([0, 1], [0, 0], [[1, 1], [2, 2]]), "observations.cameras runs"),
        (LENS, ([0, 0], [0, 0], [[1, 1], [2, 2]]), "twice"),
        (LENS, ([0], [0], [[np.nan, 1]]), "NaN"),
        (LENS, ([0], [0], [[1, 1]]), "two cameras"),
        (replace(LENS, rotation=-np.eye(3)), ([0], [0], [[1, 1]]), "no rotation"),
        (replace(LENS, matrix=LENS.matrix.T), ([0], [0], [[1, 1]]), "matrix"),
        (replace(LENS, distortion=np.zeros(5)), ([0], [0], [[1, 1]]), "distortion has the shape"),
        (replace(LENS, width=0), ([0], [0], [[1, 1]]), "width"),
    ],
)
def test_wrong_arguments_are_refused(camera, observations, cause):
    with pytest.raises(BadInputError, match=cause):
        sfm.bundle_adjust([camera], [[0, 0, 1]], observations)
