"""Image filters. An image is (height, width), or (height, width, 3) in red, green and blue. Borders are clamped."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import dense, numbers, require
from ._images import channels_of, image_of, intensities_of, joined_like, photo_of
from ._job import Device, perform

__all__ = ["blur", "canny", "harris", "peaks", "structure_tensor"]


def blur(
    image: ArrayLike, sigma: float = 1, *, device: Device = "auto", threads: int | None = None
) -> NDArray[np.float32]:
    """Gaussian convolution to 3 sigma. The values keep their range."""
    source = image_of("image", image)
    channels = [dense(channel, np.float32) for channel in channels_of(source)]
    blurred = perform(lambda job: [_native.blur(job, channel, sigma) for channel in channels], device, threads)
    return joined_like(source, blurred)


def structure_tensor(
    image: ArrayLike, sigma: float = 1, *, device: Device = "auto", threads: int | None = None
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]:
    """The entries xx, xy and yy, summed over the channels. The image is uint8, uint16, or floats from 0 to 1."""
    channels = intensities_of("image", image)
    return perform(lambda job: _native.structure_tensor(job, channels, sigma), device, threads)


def harris(
    image: ArrayLike, sigma: float = 0.25, kappa: float = 0.2, *, device: Device = "auto", threads: int | None = None
) -> NDArray[np.float32]:
    """The response det - kappa trace^2 of the structure tensor. Its peaks are the corners."""
    channels = intensities_of("image", image)
    return perform(lambda job: _native.harris(job, channels, sigma, kappa), device, threads)


def peaks(
    response: ArrayLike, threshold: float = 1e-7, *, device: Device = "auto", threads: int | None = None
) -> NDArray[np.int32]:
    """Rows (x, y) of the pixels that exceed the threshold and their eight neighbours."""
    image = dense(image_of("response", numbers("response", response, ("height", "width"))), np.float32)
    return perform(lambda job: _native.peaks(job, image, threshold), device, threads)


def canny(
    image: ArrayLike,
    low: float = 40,
    high: float = 100,
    sigma: float | None = None,
    *,
    device: Device = "auto",
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """The edges of an 8-bit image. Without a sigma it is smoothed by the usual 5x5 table, and with 0 not at all."""
    photo = photo_of("image", image)
    require(0 <= low <= high, f"low is {low} and high is {high}. Give 0 <= low <= high.")
    return perform(lambda job: _native.canny(job, photo, low, high, sigma), device, threads).astype(np.bool_)
