"""A photo's lens and pose."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import dense, numbers


@dataclass(frozen=True, eq=False)
class Camera:
    """It looks along +z, with x right and y down. The centre of the top-left pixel is (0, 0)."""

    name: str  # the photo's path below the input
    width: int
    height: int
    lens: Literal["ordinary", "fisheye", "spherical"]
    matrix: NDArray[np.float64]  # K
    distortion: NDArray[np.float64]  # OpenCV's k1, k2, p1, p2, k3, k4, k5, k6; a fisheye has only k1 to k4
    rotation: NDArray[np.float64]  # from the world to the camera
    centre: NDArray[np.float64]

    @property
    def translation(self) -> NDArray[np.float64]:
        """The t of `rotation @ point + t`."""
        return dense(-self.rotation @ self.centre, np.float64)

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """The pixel (x, y) of a point, or of each row. It is NaN where the lens cannot see, as behind it."""
        world = numbers("points", points, (3,), ("n", 3))
        directions = dense((world - self.centre) @ self.rotation.T, np.float64)
        on_plane = _native.project(self.lens, self.distortion.tolist(), directions)
        pixels = dense(on_plane * self.matrix.diagonal()[:2] + self.matrix[:2, 2], np.float64)
        return pixels.reshape(*world.shape[:-1], 2)
