"""SURF and SIFT features, their matches, and the epipolar geometry that verifies those."""

from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import choice, correspondences, dense, finite, integers, numbers, positive, require, whole
from ._errors import NoReconstructionError
from ._images import mask_of, photo_of
from ._job import Device, perform

__all__ = ["Features", "detect", "fundamental", "match"]


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each. Index it like an array to keep some of them."""

    positions: NDArray[np.float32]  # x and y; the centre of the top-left pixel is (0, 0)
    directions: NDArray[np.float32]  # of unit length
    scales: NDArray[np.float32]  # a Gaussian's sigma, in pixels
    responses: NDArray[np.float32]
    dark: NDArray[np.bool_]  # the sign of the Laplacian; a dark blob never matches a light one
    descriptors: NDArray[np.int8]  # 64 values for SURF, and 128 for SIFT

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Features":
        return Features(*(getattr(self, field.name)[rows] for field in fields(self)))


def detect(
    image: ArrayLike,
    kind: Literal["surf", "sift"] | None = None,
    *,
    count: int = 8000,
    max_size: int = 2400,
    mask: ArrayLike | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> Features:
    """The `count` strongest features of an 8-bit image, where `mask` is not 0. By default SURF, if the build has it.

    The image is first halved, or doubled once, to fit `max_size`. Positions are in its own pixels.
    """
    photo = photo_of("image", image)
    kept = None if mask is None else mask_of("mask", mask, photo)
    choice("kind", kind, ("surf", "sift", None))
    count, max_size = whole("count", count, 1, 100_000), whole("max_size", max_size, 32, 16384)
    rows, dark_count, descriptors = perform(
        lambda job: _native.detect(job, photo, kept, kind, count, max_size), device, threads
    )
    return Features(rows[:, :2], rows[:, 2:4], rows[:, 4], rows[:, 5], np.arange(len(rows)) < dark_count, descriptors)


def _dark_first(
    name: str, features: Features
) -> tuple[NDArray[np.intp], tuple[NDArray[np.float32], NDArray[np.int8], int]]:
    """The order that the matcher needs; the positions and descriptors in it, and how many are dark."""
    bound = _native.DESCRIPTOR_BOUND
    descriptors = integers(f"{name}.descriptors", features.descriptors, -bound, bound, ("n", 64), ("n", 128))
    light = numbers(f"{name}.dark", features.dark, descriptors.shape[:1]) == 0
    positions = finite(f"{name}.positions", features.positions, (len(descriptors), 2))
    order = np.argsort(light, kind="stable")
    return order, (
        dense(positions[order], np.float32),
        dense(descriptors[order], np.int8),
        len(order) - int(light.sum()),
    )


def match(
    first: Features,
    second: Features,
    ratio: float = 0.8,
    *,
    max_distance: float = 2,
    fundamental: ArrayLike | None = None,
    max_error: float = 2,
    device: Device = "auto",
    threads: int | None = None,
) -> NDArray[np.intp]:
    """Rows of an index into each: the exact nearest neighbours that pass Lowe's ratio test and the mutual test.

    `max_distance` is between descriptors that are scaled to the length 1, so 2 is no limit. With `fundamental`, the
    matching is guided: only features within `max_error` pixels of each other's epipolar lines compete. A feature may
    then be alone in its band, so limit the distance too; a run takes the ratio 0.7 and the distance 0.5.
    """
    (order_a, a), (order_b, b) = _dark_first("first", first), _dark_first("second", second)
    require(a[1].shape[1] == b[1].shape[1], "first and second are of different kinds. Detect both with the same one.")
    limits = positive("ratio", ratio, 1), positive("max_distance", max_distance, 2)
    matrix, max_error = None, positive("max_error", max_error, 1e6)
    if fundamental is not None:
        matrix = finite("fundamental", fundamental, (3, 3))
        require(matrix.any(), "fundamental is all zeros. Give the matrix that fundamental() returns.")
        matrix = matrix / np.abs(matrix).max()  # the matcher works in floats
    found = perform(lambda job: _native.match(job, a, b, *limits, matrix, max_error), device, threads)
    return np.stack([order_a[found[:, 0]], order_b[found[:, 1]]], axis=1)


def fundamental(
    first: ArrayLike,
    second: ArrayLike,
    max_error: float = 1.5,
    method: Literal["ransac", "vote"] = "ransac",
    *,
    device: Device = "auto",
    threads: int | None = None,
) -> tuple[NDArray[np.float64], NDArray[np.uint32]]:
    """The fundamental matrix of matched pixels, each (n, 2), and the indices of its inliers.

    second^T F first = 0, and F has the norm 1. `max_error` is a Sampson distance in pixels.
    """
    pairs = correspondences(first, second)
    max_error, votes = positive("max_error", max_error, 1e6), choice("method", method, ("ransac", "vote")) == 1
    found = perform(lambda job: _native.fundamental(job, pairs, max_error, votes), device, threads)
    if found is None:
        raise NoReconstructionError(f"the {len(pairs)} matches give no epipolar geometry. Use more overlap.")
    return found[0] / np.linalg.norm(found[0]), found[1]
