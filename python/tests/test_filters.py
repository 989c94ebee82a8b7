import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support import command

from resurface import BadInputError, filters


def test_blur_is_a_gaussian_convolution(random):
    image = random.integers(0, 256, (20, 31, 3), np.uint8)
    weights = np.exp(-0.5 * (np.arange(-5, 6) / 1.5) ** 2)
    expected = np.pad(image, [(5, 5), (5, 5), (0, 0)], "edge")
    for axis in 0, 1:
        expected = np.apply_along_axis(np.convolve, axis, expected, weights / weights.sum(), "valid")
    assert_allclose(filters.blur(image, 1.5), expected, atol=1e-3)


def unaligned(image):
    return np.frombuffer(b"\0" + image.tobytes(), image.dtype, offset=1).reshape(image.shape)


@pytest.mark.parametrize(
    "disguise",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        unaligned,
        lambda image: image.astype(">f8"),
        lambda image: image.astype(np.int16),
        lambda image: image[::-1, ::-1].copy()[::-1, ::-1],
        lambda image: np.repeat(image, 2, axis=1)[:, ::2],
    ],
)
def test_layout_and_type_do_not_matter(random, disguise):
    image = random.integers(0, 256, (9, 14)).astype(np.float32)
    assert_array_equal(filters.blur(disguise(image)), filters.blur(image))


def test_the_structure_tensor_of_a_ramp_is_its_gradient_squared():
    y, x = np.mgrid[:30, :40]
    for ramp in (2 * x + 3 * y) / 255, np.uint8(2 * x + 3 * y), np.uint16(257 * (2 * x + 3 * y)):
        middle = [entry[15, 20] for entry in filters.structure_tensor(ramp)]
        assert_allclose(middle, np.array([4, 6, 9]) / 255**2, rtol=1e-3)


def test_harris_finds_the_corners_of_a_box():
    image = np.zeros((40, 50), np.uint8)
    image[10:30, 15:40] = 255
    response = filters.harris(image, sigma=1, kappa=0.05)
    xx, xy, yy = filters.structure_tensor(image, sigma=1)
    assert_allclose(response, xx * yy - xy**2 - 0.05 * (xx + yy) ** 2, atol=1e-8)
    assert_allclose(filters.peaks(response, 1e-5), [(15, 10), (39, 10), (15, 29), (39, 29)], atol=1)
    assert filters.peaks(response, 1).shape == (0, 2)


def test_canny_equals_the_command(photos, tmp_path):
    Image.fromarray(photos[0]).save(tmp_path / "in.png")
    command("tool", "canny", tmp_path / "in.png", tmp_path / "out.png", "--low", 30, "--high", 80, "--sigma", 1)
    edges = filters.canny(photos[0], 30, 80, 1)
    assert edges.dtype == bool and edges.sum() > 500
    assert_array_equal(edges, np.asarray(Image.open(tmp_path / "out.png")) > 0)


@pytest.mark.parametrize(
    "function, arguments, cause",
    [
        (filters.blur, [np.zeros(5)], r"shape \(5,\). Give \(height, width\) or"),
        (filters.blur, [np.zeros((3, 8, 8))], "shape"),
        (filters.blur, [np.zeros((0, 8))], "pixels"),
        (filters.blur, [np.zeros((8, 8), complex)], "complex128"),
        (filters.blur, ["photo.jpg"], "real numbers"),
        (filters.blur, [np.zeros((8, 8)), float("nan")], "sigma"),
        (filters.harris, [np.zeros((8, 8), np.int64)], "white is unknown"),
        (filters.peaks, [np.zeros((8, 8, 3))], "shape"),
        (filters.canny, [np.zeros((8, 8))], "float64"),
        (filters.canny, [np.full((8, 8), 256)], "from 0 to 255"),
        (filters.canny, [np.zeros((8, 8), np.uint8), 5, 4], "low"),
    ],
)
def test_wrong_arguments_are_refused(function, arguments, cause):
    with pytest.raises(BadInputError, match=cause):
        function(*arguments)
