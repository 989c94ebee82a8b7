"""Arrays as the images that the kernels take."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import dense, integers, numbers, require

_MAX_PIXELS = 300_000_000  # as for a photo's file


def image_of(name: str, values: ArrayLike) -> NDArray[Any]:
    image = numbers(name, values, ("height", "width"), ("height", "width", 1), ("height", "width", 3))
    require(
        0 < image.shape[0] * image.shape[1] <= _MAX_PIXELS,
        f"{name} has the shape {image.shape}. Give 1 to {_MAX_PIXELS} pixels.",
    )
    return image


def channels_of(image: NDArray[Any]) -> list[NDArray[Any]]:
    return list(np.moveaxis(np.atleast_3d(image), 2, 0))


def joined_like(image: NDArray[Any], channels: list[NDArray[Any]]) -> NDArray[Any]:
    return channels[0] if image.ndim == 2 else np.stack(channels, axis=2)


def bytes_of(name: str, values: ArrayLike) -> NDArray[np.uint8]:
    return dense(integers(name, image_of(name, values), 0, 255), np.uint8)


def photo_of(name: str, values: ArrayLike) -> NDArray[np.uint8]:
    """Red, green and blue, from those or from grey."""
    image = np.atleast_3d(bytes_of(name, values))
    return dense(np.broadcast_to(image, (*image.shape[:2], 3)), np.uint8)


def intensities_of(name: str, values: ArrayLike) -> list[NDArray[np.float32]]:
    """Channels from 0 to 1."""
    image = image_of(name, values)
    if image.dtype.kind in "ui":
        require(
            image.dtype.kind == "u" and image.itemsize <= 2,
            f"{name} holds {image.dtype}, whose white is unknown. Give uint8, uint16, or floats from 0 to 1.",
        )
        image = image / np.float32(256**image.itemsize - 1)
    return [dense(channel, np.float32) for channel in channels_of(image)]


def mask_of(name: str, values: ArrayLike, image: NDArray[Any]) -> NDArray[np.uint8]:
    """1 where the values are not 0."""
    return dense(numbers(name, values, image.shape[:2]) != 0, np.uint8)
