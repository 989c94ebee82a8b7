"""What `resurface run` does."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from threading import Event
from typing import Literal

import numpy as np

from . import _native
from ._checks import choice, finite, positive, require
from ._cluster import Cluster, fields_of_cluster
from ._job import Device, OnMessage, OnProgress, perform
from ._reconstruction import AnyPath, Reconstruction

Stage = Literal["ingest", "features", "match", "align", "sparse", "depth", "fuse", "vote", "mesh", "texture"]
Baseline = tuple[str, str, float] | Literal["none"]
ScaleBar = tuple[float, Mapping[str, Sequence[float]]] | Literal["none"]
Setting = bool | int | float | AnyPath | Sequence[float]


def _text_of(value: Setting) -> str:
    if isinstance(value, (str, os.PathLike)):
        return os.fspath(value)
    return ",".join(str(number).lower() for number in np.ravel(value))


def _marker_size_of(given: float | Literal["none"] | None) -> float | None:
    if given is None:
        return None
    return 0 if given == "none" else positive("marker_size", given)


def _baseline_of(given: Baseline | None) -> tuple[str, str, float] | None:
    if given is None:
        return None
    if given == "none":
        return "", "", 0
    require(len(given) == 3, f"baseline is {given!r}. Give two subfolders and metres, such as ('left', 'right', 0.5).")
    return given[0], given[1], positive("baseline", given[2])


def _scale_bar_of(given: ScaleBar | None) -> tuple[float, list[bytes]] | None:
    if given is None:
        return None
    if given == "none":
        return 0, []
    require(
        len(given) == 2 and isinstance(given[1], Mapping),
        f"scale_bar is {given!r}. Give metres, and a dict with (x1, y1, x2, y2) for two or more photos.",
    )
    marks = [f"{photo}:{_text_of(finite('scale_bar', ends, (4,)).tolist())}" for photo, ends in given[1].items()]
    return positive("scale_bar", given[0]), [os.fsencode(mark) for mark in marks]


def run(
    input: AnyPath,
    output: AnyPath,
    *,
    quality: Literal["preview", "normal", "high"] | None = None,
    subject: Literal["scene", "object", "masked"] | None = None,
    ignore_calibration: bool = False,
    lens: Literal["auto", "ordinary", "fisheye", "spherical"] | None = None,
    masks: AnyPath | None = None,
    region: Sequence[float] | None = None,
    watertight: bool = False,
    marker_size: float | Literal["none"] | None = None,
    scale_bar: ScaleBar | None = None,
    height: float | None = None,
    baseline: Baseline | None = None,
    mesh: AnyPath | None = None,
    control: AnyPath | None = None,
    checks: Iterable[str] = (),
    positions: AnyPath | None = None,
    crs: str | None = None,
    replace: bool = False,
    config: AnyPath | None = None,
    settings: Mapping[str, Setting] | None = None,
    until: Stage | None = None,
    redo: Stage | None = None,
    debug: bool = False,
    cluster: Cluster | None = None,
    device: Device = "auto",
    threads: int | None = None,
    max_memory: int | None = None,
    max_gpu_memory: int | None = None,
    on_message: OnMessage | None = None,
    on_progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> Reconstruction:
    """Reconstructs `input` into the folder `output`, and reuses what an earlier run left there.

    The options are the flags of `resurface run`, with lengths in metres and sizes in bytes. `settings` stands for
    --set, as in {"mesh.cell": 3}. Nothing is printed: on_message(line) and on_progress(stage, share) are called on
    this thread. Ctrl-C, an exception in either of them, or setting `cancel` stops the run, and the next one goes on
    from what was finished.
    """
    require(isinstance(settings or {}, Mapping), f"settings is {settings!r}. Give a dict, such as {{'mesh.cell': 3}}.")
    cluster_fields = fields_of_cluster(cluster, threads)
    engine = None if cluster is None else cluster.engine

    def work(job: _native.Job) -> str:
        return _native.run(
            job,
            input,
            output,
            config=config or "",
            quality=None if quality is None else choice("quality", quality, ("preview", "normal", "high")),
            ignore_calibration=ignore_calibration,
            masks=masks or "",
            watertight=watertight,
            settings=[os.fsencode(f"{name}={_text_of(value)}") for name, value in (settings or {}).items()],
            until=until or "",
            redo=redo or "",
            subject=None if subject is None else choice("subject", subject, ("scene", "object", "masked")),
            marker_size=_marker_size_of(marker_size),
            control=control or "",
            checks=[checks] if isinstance(checks, str) else list(checks),
            crs=crs or "",
            replace=replace,
            positions=positions or "",
            mesh=mesh or "",
            height=0 if height is None else positive("height", height),
            baseline=_baseline_of(baseline),
            scale_bar=_scale_bar_of(scale_bar),
            lens=lens or "",
            region=None if region is None else finite("region", region, (6,)).tolist(),
            debug=debug,
            cluster=cluster_fields,
            lists_tasks=callable(engine),
        )

    tasks = perform(
        work,
        device,
        threads,
        max_memory=max_memory,
        max_gpu_memory=max_gpu_memory,
        on_message=on_message,
        on_progress=on_progress,
        cancel=cancel,
    )
    if callable(engine):
        engine(json.loads(tasks)["tasks"])
    return Reconstruction(output)
