"""What is known of cameras and points besides their observations. Each sigma is a standard deviation."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._camera import rotation_of
from ._checks import finite, positive, require, whole
from ._errors import BadInputError


@dataclass(frozen=True, eq=False)
class CentrePrior:
    """A measured camera centre, as from GPS. `sigma` is one number, or one for each axis."""

    camera: int
    centre: ArrayLike
    sigma: ArrayLike


@dataclass(frozen=True)
class StartPosePrior:
    """Keeps every camera near where it starts."""

    rotation_sigma: float  # in radians
    centre_sigma: float


@dataclass(frozen=True, eq=False)
class MotionPrior:
    """A measured motion, as from odometry: the second camera's pose in the frame of the first."""

    first: int
    second: int
    rotation: ArrayLike  # from the first camera's axes to the second's
    centre: ArrayLike
    rotation_sigma: float  # in radians
    centre_sigma: float


@dataclass(frozen=True, eq=False)
class PointPrior:
    """A surveyed position, as of a control point. `sigma` is one number, or one for each axis."""

    point: int
    position: ArrayLike
    sigma: ArrayLike


@dataclass(frozen=True)
class DistancePrior:
    """A measured distance between two points, as along a scale bar."""

    first: int
    second: int
    distance: float
    sigma: float


Prior = CentrePrior | StartPosePrior | MotionPrior | PointPrior | DistancePrior


def _place_of(name: str, place: ArrayLike, sigma: ArrayLike) -> tuple[list[float], list[float]]:
    sigmas = [positive(f"{name}.sigma", each) for each in np.resize(finite(f"{name}.sigma", sigma, (), (3,)), 3)]
    return finite(name, place, (3,)).tolist(), sigmas


def _sigmas_of(name: str, prior: StartPosePrior | MotionPrior) -> tuple[float, float]:
    return positive(f"{name}.rotation_sigma", prior.rotation_sigma), positive(
        f"{name}.centre_sigma", prior.centre_sigma
    )


def fields_of_priors(priors: Iterable[Prior], camera_count: int, adjusted: NDArray[np.bool_]) -> "_native._Priors":
    """As the extension takes them, which numbers only the `adjusted` points."""
    new_indices = np.cumsum(adjusted) - 1

    def camera_of(name: str, index: int) -> int:
        return whole(f"the camera of {name}", index, 0, camera_count - 1)

    def point_of(name: str, index: int) -> int:
        whole(f"the point of {name}", index, 0, len(adjusted) - 1)
        require(adjusted[index], f"{name} names point {index}, which is NaN or is seen by under two cameras.")
        return int(new_indices[index])

    centres, start, motions, points, distances = [], None, [], [], []
    for i, prior in enumerate(priors):
        name = f"priors[{i}]"
        if isinstance(prior, (MotionPrior, DistancePrior)):
            require(prior.first != prior.second, f"{name} joins {prior.first} to itself. Give two indices.")
        if isinstance(prior, CentrePrior):
            centres.append((camera_of(name, prior.camera), *_place_of(name, prior.centre, prior.sigma)))
        elif isinstance(prior, StartPosePrior):
            require(start is None, f"{name} is a second StartPosePrior. Give one, which holds for all cameras.")
            start = _sigmas_of(name, prior)
        elif isinstance(prior, MotionPrior):
            ends = camera_of(name, prior.first), camera_of(name, prior.second)
            pose = rotation_of(name, prior.rotation).tolist(), finite(f"{name}.centre", prior.centre, (3,)).tolist()
            motions.append((*ends, *pose, *_sigmas_of(name, prior)))
        elif isinstance(prior, PointPrior):
            points.append((point_of(name, prior.point), *_place_of(name, prior.position, prior.sigma)))
        elif isinstance(prior, DistancePrior):
            ends = point_of(name, prior.first), point_of(name, prior.second)
            length = positive(f"{name}.distance", prior.distance), positive(f"{name}.sigma", prior.sigma)
            distances.append((*ends, *length))
        else:
            raise BadInputError(f"{name} is {prior!r}. Give one of the priors of resurface.sfm.")
    return centres, start, motions, points, distances
