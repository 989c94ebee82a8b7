"""Calls the library on a thread of its own.

The caller's thread stays in Python, where it notices Ctrl-C and runs the callbacks. OpenMP's threads end with the
call, so the process may fork afterwards.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Literal, TypeVar

from . import _native
from ._checks import choice, whole

Device = Literal["auto", "cpu", "cuda"]
OnMessage = Callable[[str], object]
OnProgress = Callable[[str, float], object]
Result = TypeVar("Result")

_POLL_SECONDS = 0.05


def perform(
    work: Callable[[_native.Job], Result],
    device: Device,
    threads: int | None,
    *,
    max_memory: int | None = None,
    max_gpu_memory: int | None = None,
    on_message: OnMessage | None = None,
    on_progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> Result:
    job = _native.Job(
        (None, False, True)[choice("device", device, ("auto", "cpu", "cuda"))],
        0 if threads is None else whole("threads", threads, 1, 1024),
        0 if max_memory is None else whole("max_memory", max_memory, 1, 2**62),
        0 if max_gpu_memory is None else whole("max_gpu_memory", max_gpu_memory, 1, 2**62),
    )
    with ThreadPoolExecutor(1, "resurface") as pool:
        try:
            future = pool.submit(work, job)
            ended = False
            while not ended:
                if cancel and cancel.is_set():
                    job.cancel()
                ended = bool(wait([future], _POLL_SECONDS).done)
                for text, share in job.take_events():
                    if share is None and on_message:
                        on_message(text)
                    if share is not None and on_progress:
                        on_progress(text, share)
            return future.result()
        finally:
            job.cancel()  # after Ctrl-C or a callback's exception, since the pool waits for the work
