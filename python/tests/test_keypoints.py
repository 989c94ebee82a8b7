import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support import command, project

from resurface import BadInputError, NoReconstructionError, keypoints


@pytest.fixture(scope="module")
def features(photos):
    return [keypoints.detect(photo, count=400) for photo in photos[:2]]


def test_features_equal_the_commands(photos, tmp_path):
    Image.fromarray(photos[0]).save(tmp_path / "in.png")
    command("tool", "sift", tmp_path / "in.png", tmp_path / "out.txt", "--features", 200, "--max-size", 300)
    rows = np.loadtxt(tmp_path / "out.txt")
    found = keypoints.detect(photos[0], "sift", count=200, max_size=300)
    angles = np.arctan2(found.directions[:, 1], found.directions[:, 0])
    ours = [found.positions, found.scales, angles, np.where(found.dark, 1, -1), found.responses, found.descriptors]
    assert len(found) > 100
    assert_allclose(np.column_stack(ours), rows, rtol=1e-6, atol=1e-6)


def test_a_mask_keeps_features_out(photos):
    mask = np.zeros(photos[0].shape[:2], bool)
    mask[:, 120:] = True
    assert keypoints.detect(photos[0][..., 1], mask=mask).positions[:, 0].min() > 120


def test_matches_are_those_of_brute_force_in_any_order(features, random):
    first, second = (each[random.permutation(len(each))] for each in features)
    distances = np.linalg.norm(first.descriptors[:, None].astype(float) - second.descriptors, axis=2)
    distances[first.dark[:, None] != second.dark] = np.inf
    nearest, ranked = distances.argmin(axis=1), np.sort(distances, axis=1)
    passes = (ranked[:, 0] < 0.7 * ranked[:, 1]) & (distances.argmin(axis=0)[nearest] == np.arange(len(first)))
    assert passes.sum() > 50
    assert sorted(keypoints.match(first, second, 0.7).tolist()) == [[i, nearest[i]] for i in np.flatnonzero(passes)]


def test_guided_matches_keep_to_their_epipolar_lines_and_are_more(features):
    first, second = features
    plain = keypoints.match(first, second, 0.7)
    matrix, inliers = keypoints.fundamental(first.positions[plain[:, 0]], second.positions[plain[:, 1]])
    guided = keypoints.match(first, second, 0.7, max_distance=0.5, fundamental=matrix, max_error=1)
    a, b = (np.insert(each.positions[rows], 2, 1, axis=1) for each, rows in zip(features, guided.T))
    lines = a @ matrix.T
    assert np.abs((lines * b).sum(axis=1) / np.hypot(*lines.T[:2])).max() < 1.01
    assert len(guided) > len(inliers)


def test_a_blank_image_has_no_features_and_no_matches(features):
    for shape in (1, 1), (1, 5000), (60, 80):
        blank = keypoints.detect(np.zeros(shape, np.uint8))
        assert len(blank) == 0
        assert keypoints.match(blank, features[0]).shape == keypoints.match(features[0], blank).shape == (0, 2)


@pytest.mark.parametrize("method", ["ransac", "vote"])
def test_the_fundamental_matrix_fits_true_matches(projections, random, method):
    points = random.uniform(-1, 1, (400, 3))
    first, second = project(projections[0], points), project(projections[3], points)
    second[300:] = random.uniform(0, 180, (100, 2))
    matrix, inliers = keypoints.fundamental(first, second, 0.2, method)
    assert_array_equal(inliers[:300], np.arange(300))
    assert len(inliers) < 305
    lines = np.insert(first[:300], 2, 1, axis=1) @ matrix.T
    errors = (lines * np.insert(second[:300], 2, 1, axis=1)).sum(axis=1) / np.hypot(*lines.T[:2])
    assert np.abs(errors).max() < 0.1
    for count in 0, 5:
        with pytest.raises(NoReconstructionError):
            keypoints.fundamental(first[:count], second[:count], method=method)


def test_wrong_arguments_are_refused(photos, features):
    first = features[0]
    with pytest.raises(BadInputError, match=r"mask has the shape \(240, 180\). Give \(180, 240\)"):
        keypoints.detect(photos[0], mask=np.ones((240, 180)))
    with pytest.raises(BadInputError, match="different kinds"):
        keypoints.match(first, dataclasses.replace(first, descriptors=np.zeros((len(first), 128), np.int8)))
    with pytest.raises(BadInputError, match="from -90 to 90"):
        keypoints.match(first, dataclasses.replace(first, descriptors=np.full((len(first), 64), 127)))
    with pytest.raises(BadInputError, match="second has the shape"):
        keypoints.fundamental(np.zeros((9, 2)), np.zeros((8, 2)))
