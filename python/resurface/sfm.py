"""The solvers of structure from motion: poses by RANSAC, triangulation and bundle adjustment, for any lens.

They run on the CPU. Errors are in pixels.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._camera import Camera, fields_of
from ._checks import correspondences, dense, finite, integers, numbers, positive, require, whole
from ._errors import NoReconstructionError
from ._job import perform
from ._priors import CentrePrior, DistancePrior, MotionPrior, PointPrior, Prior, StartPosePrior, fields_of_priors

__all__ = [
    "Adjustment",
    "CentrePrior",
    "DistancePrior",
    "MotionPrior",
    "Observations",
    "PointPrior",
    "Pose",
    "StartPosePrior",
    "Triangulation",
    "absolute_pose",
    "bundle_adjust",
    "relative_pose",
    "triangulate",
]


class Observations(NamedTuple):
    """A row for each time that a camera sees a point, in any order."""

    cameras: ArrayLike  # indices
    points: ArrayLike  # indices
    pixels: ArrayLike  # (n, 2)


class Pose(NamedTuple):
    camera: Camera
    inliers: NDArray[np.uint32]  # indices


class Triangulation(NamedTuple):
    points: NDArray[np.float64]  # NaN where no two rays agree, or all are within a degree of parallel
    inliers: NDArray[np.bool_]  # for each observation


class Adjustment(NamedTuple):
    cameras: list[Camera]
    points: NDArray[np.float64]
    converged: bool  # or else the iterations ran out, or the solver stalled


def relative_pose(
    first_camera: Camera, second_camera: Camera, first: ArrayLike, second: ArrayLike, max_error: float = 1.5
) -> Pose:
    """The second camera, at a distance of 1 from the first, by five-point RANSAC on matched pixels, each (n, 2)."""
    a, b = fields_of("first_camera", first_camera), fields_of("second_camera", second_camera)
    pairs, max_error = correspondences(first, second), positive("max_error", max_error, 1e6)
    found = perform(lambda job: _native.relative_pose(job, a, b, pairs, max_error), "cpu", None)
    if found is None:
        raise NoReconstructionError(f"the {len(pairs)} matches give no relative pose. Use more overlap.")
    return Pose(Camera(second_camera.name, *found[0]), found[1])


def absolute_pose(camera: Camera, points: ArrayLike, pixels: ArrayLike, max_error: float = 4) -> Pose:
    """The camera, posed by P3P in RANSAC from (n, 3) points and the (n, 2) pixels where it sees them."""
    fields, world = fields_of("camera", camera), finite("points", points, ("n", 3))
    seen, max_error = finite("pixels", pixels, (len(world), 2)), positive("max_error", max_error, 1e6)
    found = perform(lambda job: _native.absolute_pose(job, fields, world, seen, max_error), "cpu", None)
    if found is None:
        raise NoReconstructionError(f"the {len(world)} points give no pose. Use more, and not along one line.")
    return Pose(Camera(camera.name, *found[0]), found[1])


def _keys_of(pairs: NDArray[np.uint32]) -> NDArray[np.int64]:
    return (pairs[:, 0].astype(np.int64) << 32) + pairs[:, 1]


def _by_camera(
    observations: Observations, camera_count: int, point_count: int
) -> tuple[NDArray[np.uint32], NDArray[np.float32], NDArray[np.intp]]:
    """Rows of a camera and a point, their pixels, and where each stood."""
    cameras, points, pixels = observations
    seen = finite("observations.pixels", pixels, ("n", 2))
    require((np.abs(seen) < 1e6).all(), "observations.pixels holds values beyond a million. Give pixels.")
    columns = [
        integers("observations.cameras", cameras, 0, camera_count - 1, seen.shape[:1]),
        integers("observations.points", points, 0, point_count - 1, seen.shape[:1]),
    ]
    pairs = dense(np.column_stack(columns), np.uint32)
    order = np.unique(_keys_of(pairs), return_index=True)[1]
    require(len(order) == len(pairs), "observations has a camera see one point twice. Keep one of the two.")
    return pairs[order], dense(seen[order], np.float32), order


def triangulate(
    cameras: Sequence[Camera], observations: Observations, max_error: float = 4, *, threads: int | None = None
) -> Triangulation:
    """For each index up to the highest observed, the point that most of its observations agree on."""
    fields = [fields_of(f"cameras[{i}]", camera) for i, camera in enumerate(cameras)]
    pairs, pixels, order = _by_camera(observations, len(fields), 10**9)
    count, max_error = int(pairs[:, 1].max()) + 1 if len(pairs) else 0, positive("max_error", max_error, 1e6)
    points, agreeing = perform(
        lambda job: _native.triangulate(job, fields, count, pairs, pixels, max_error), "cpu", threads
    )
    inliers = np.empty(len(order), np.bool_)
    inliers[order] = np.isin(_keys_of(pairs), _keys_of(agreeing))
    return Triangulation(points, inliers)


def bundle_adjust(
    cameras: Sequence[Camera],
    points: ArrayLike,
    observations: Observations,
    *,
    focal_length: bool = True,
    principal_point: bool = False,
    distortion: bool = True,
    loss_scale: float = 1,
    max_iterations: int = 100,
    priors: Iterable[Prior] = (),
    threads: int | None = None,
) -> Adjustment:
    """Refines the poses, the (n, 3) points and the chosen parts of the lenses, under a Cauchy loss of `loss_scale`.

    Cameras whose lenses are equal share one. Of the distortion, k1 and k2 are refined. What the observations leave open
    leans towards an ordinary lens. A point uses at most 12 of its observations, and stays as it is if it is NaN or has
    fewer than two. Without `priors` the whole may drift by a similarity. They are in the frame of the cameras and
    points, so bring those roughly onto them first.
    """
    fields = [fields_of(f"cameras[{i}]", camera) for i, camera in enumerate(cameras)]
    result = np.array(numbers("points", points, ("n", 3)), np.float64, order="C")
    pairs, pixels, _ = _by_camera(observations, len(fields), len(result))
    free = np.isfinite(result).all(axis=1) & (np.bincount(pairs[:, 1], minlength=len(result)) >= 2)
    require(free.any(), "no finite point is seen by two cameras. Triangulate some first.")
    used = free[pairs[:, 1]]
    pairs, pixels = pairs[used], pixels[used]
    pairs[:, 1] = (np.cumsum(free) - 1)[pairs[:, 1]]
    parts = bool(focal_length), bool(principal_point), bool(distortion)
    solver = positive("loss_scale", loss_scale, 1e6), whole("max_iterations", max_iterations, 1, 10**6)
    known = fields_of_priors(priors, len(fields), free)
    moved, result[free], converged = perform(
        lambda job: _native.bundle_adjust(job, fields, result[free], pairs, pixels, *parts, *solver, known),
        "cpu",
        threads,
    )
    return Adjustment([Camera(camera.name, *own) for camera, own in zip(cameras, moved)], result, converged)
