"""Checks arguments, and gives arrays the type and the dense layout that the library needs."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import BadInputError

Number = TypeVar("Number", bound=np.generic)
Shape = tuple[int | str, ...]  # a name stands for any length


def require(holds: object, message: str) -> None:
    if not holds:
        raise BadInputError(message)


def choice(name: str, value: object, choices: Sequence[object]) -> int:
    require(value in choices, f"{name} is {value!r}. Give one of {', '.join(map(repr, choices))}.")
    return choices.index(value)


def whole(name: str, value: int, minimum: int, maximum: int) -> int:
    holds = isinstance(value, Integral) and minimum <= value <= maximum
    require(holds, f"{name} is {value!r}. Give a whole number from {minimum} to {maximum}.")
    return int(value)


def positive(name: str, value: float, maximum: float = 1e300) -> float:
    require(
        isinstance(value, Real) and 0 < value <= maximum, f"{name} is {value!r}. Give a number in (0, {maximum:g}]."
    )
    return float(value)


def numbers(name: str, values: ArrayLike, *shapes: Shape) -> NDArray[Any]:
    """Without a copy, if it is an array. It must have one of the shapes, if any are given."""
    array = np.asarray(values)
    require(array.dtype.kind in "buif", f"{name} holds {array.dtype}. Give an array of real numbers.")

    def fits(shape: Shape) -> bool:
        return len(shape) == array.ndim and all(isinstance(a, str) or a == b for a, b in zip(shape, array.shape))

    wanted = " or ".join(str(shape).replace("'", "") for shape in shapes)
    require(not shapes or any(map(fits, shapes)), f"{name} has the shape {array.shape}. Give {wanted}.")
    return array


def dense(array: NDArray[Any], dtype: type[Number]) -> NDArray[Number]:
    return np.require(array, dtype, ["C", "A"])


def finite(name: str, values: ArrayLike, *shapes: Shape) -> NDArray[np.float64]:
    array = dense(numbers(name, values, *shapes), np.float64)
    require(np.isfinite(array).all(), f"{name} holds NaN or infinity. Leave those out.")
    return array


def integers(name: str, values: ArrayLike, minimum: int, maximum: int, *shapes: Shape) -> NDArray[Any]:
    array = numbers(name, values, *shapes)
    if array.size > 0:
        require(array.dtype.kind != "f", f"{name} holds {array.dtype}. Scale and round it to an integer type.")
        low, high = int(array.min()), int(array.max())
        require(
            minimum <= low and high <= maximum,
            f"{name} runs from {low} to {high}. Keep it from {minimum} to {maximum}.",
        )
    return array


def stretched(name: str, array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise BadInputError(f"{name} has the shape {array.shape}. Give one that broadcasts to {shape}.") from None


def correspondences(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Rows of x1, y1, x2, y2."""
    pixels = finite("first", first, ("n", 2))
    return dense(np.hstack([pixels, finite("second", second, pixels.shape)]), np.float64)
