"""A photo's lens and pose."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import choice, dense, finite, numbers, require, whole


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

    @classmethod
    def centred(cls, width: int, height: int, focal: float, name: str = "") -> "Camera":
        """A pinhole at the origin, with its focal length in pixels. `dataclasses.replace` makes others of it."""
        matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        return cls(name, width, height, "ordinary", matrix, np.zeros(8), np.eye(3), np.zeros(3))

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


def rotation_of(name: str, values: ArrayLike) -> NDArray[np.float64]:
    rotation = finite(f"{name}.rotation", values, (3, 3))
    is_rotation = np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-5) and np.linalg.det(rotation) > 0
    require(is_rotation, f"{name}.rotation is no rotation. Give orthonormal rows with a determinant of 1.")
    return rotation


def fields_of(name: str, camera: Camera) -> "_native._Camera":
    """For the library, once they are checked."""
    choice(f"{name}.lens", camera.lens, ("ordinary", "fisheye", "spherical"))
    matrix = finite(f"{name}.matrix", camera.matrix, (3, 3))
    is_plain = not matrix[[0, 1, 2, 2], [1, 0, 0, 1]].any() and matrix[2, 2] == 1 and matrix.diagonal().min() > 0
    require(is_plain, f"{name}.matrix is not [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] with fx and fy above 0. Make it so.")
    return (
        whole(f"{name}.width", camera.width, 1, 10**6),
        whole(f"{name}.height", camera.height, 1, 10**6),
        camera.lens,
        matrix,
        finite(f"{name}.distortion", camera.distortion, (8,)),
        rotation_of(name, camera.rotation),
        finite(f"{name}.centre", camera.centre, (3,)),
    )
