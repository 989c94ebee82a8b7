"""Tensor voting in 2 to 8 dimensions: the surfaces, curves and junctions that points lie on, and the outliers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import correspondences, dense, finite, positive, require
from ._job import Device, perform

__all__ = ["Structure", "Tensors", "dense_votes", "infer_structure", "smooth_matches"]


@dataclass(frozen=True, eq=False)
class Tensors:
    """A row for each point of D dimensions."""

    saliencies: NDArray[np.float32]  # (n, D): column k is for k + 1 normals, so in 3-D surface, curve and junction
    directions: NDArray[np.float32]  # (n, D, D): unit eigenvectors of either sign, by falling eigenvalue
    sigma: float  # the scale that was given or chosen

    @property
    def normals(self) -> NDArray[np.float32]:
        return self.directions[:, 0]

    @property
    def tangents(self) -> NDArray[np.float32]:
        return self.directions[:, -1]


@dataclass(frozen=True, eq=False)
class Structure(Tensors):
    inliers: NDArray[np.bool_]


def _sites_of(name: str, points: NDArray[np.float64], middle: NDArray[np.float64], unit: float) -> NDArray[np.float32]:
    sites = (points - middle) / unit
    require(np.abs(sites).max() < 1e15, f"some {name} lie over 1e15 times farther out than the rest. Leave them out.")
    return dense(sites, np.float32)


def _vote(
    points: ArrayLike,
    receivers: ArrayLike | None,
    sigma: float | None,
    normals: ArrayLike | None,
    tangents: ArrayLike | None,
    device: Device,
    threads: int | None,
) -> tuple[Tensors, NDArray[np.bool_]]:
    """The tensors at the receivers, or else at the points; and which points are inliers."""
    given = finite("points", points, ("n", "D"))
    count, dimensions = given.shape
    require(count > 0 and 2 <= dimensions <= 8, f"points has the shape {given.shape}. Give rows of 2 to 8 coordinates.")
    # Sites are moved and scaled so that floats hold them well. Outliers affect neither.
    low, middle, high = np.quantile(given, [0.1, 0.5, 0.9], axis=0)
    unit = float(np.ldexp(1.0, np.frexp(np.max(high - low))[1] - 1))
    sites = _sites_of("points", given, middle, unit)
    sites, first_rows, site_of_row = np.unique(sites, axis=0, return_index=True, return_inverse=True)
    others = None
    if receivers is not None:
        rows = finite("receivers", receivers, ("m", dimensions))
        require(len(rows) > 0, "receivers is empty. Give at least one row.")
        others = _sites_of("receivers", rows, middle, unit)
    sticks, plates = (
        np.zeros_like(sites) if rows is None else dense(finite(name, rows, given.shape)[first_rows], np.float32)
        for name, rows in (("normals", normals), ("tangents", tangents))
    )
    if not sticks.any() and not plates.any():
        sticks = plates = sites[:0]
    scale = None if sigma is None else min(max(positive("sigma", sigma) / unit, 1e-15), 1e15)
    values, flags, scale = perform(
        lambda job: _native.infer_structure(job, sites, sticks, plates, scale, others), device, threads
    )
    tensors = values.reshape(-1, dimensions + 1, dimensions)
    if others is None:
        tensors = tensors[site_of_row.ravel()]
    return Tensors(tensors[:, 0], tensors[:, 1:], scale * unit), flags[site_of_row.ravel()] != 0


def infer_structure(
    points: ArrayLike,
    sigma: float | None = None,
    *,
    normals: ArrayLike | None = None,
    tangents: ArrayLike | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> Structure:
    """Two passes of voting among (n, D) points, at the scale `sigma` or at one that it finds.

    A point starts as a stick if it has a normal, as a plate if it has a tangent, and else as a ball; a row of zeros is
    no direction. Duplicates vote once, and share their result.
    """
    tensors, inliers = _vote(points, None, sigma, normals, tangents, device, threads)
    return Structure(tensors.saliencies, tensors.directions, tensors.sigma, inliers)


def dense_votes(
    points: ArrayLike,
    receivers: ArrayLike,
    sigma: float | None = None,
    *,
    normals: ArrayLike | None = None,
    tangents: ArrayLike | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> Tensors:
    """The votes that the inliers of `infer_structure` cast at (m, D) other positions, such as the cells of a grid.

    Surfaces and curves are the ridges of the saliencies. It is quickest if successive receivers lie close.
    """
    return _vote(points, receivers, sigma, normals, tangents, device, threads)[0]


def smooth_matches(
    first: ArrayLike, second: ArrayLike, *, device: Device = "auto", threads: int | None = None
) -> NDArray[np.uint32]:
    """Of matched pixels, each (n, 2), the indices of those on a smooth sheet in the space of (x1, y1, x2, y2)."""
    pairs = correspondences(first, second)
    return perform(lambda job: _native.smooth_matches(job, pairs), device, threads)
