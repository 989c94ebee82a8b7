"""How a run's stages are shared among processes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ._checks import choice, require, whole

PROGRAM = Path(__file__).parent / "bin" / "resurface"


@dataclass(frozen=True)
class Cluster:
    """As --cluster and the flags that go with it. Every node must see this package at the same path.

    For another engine, give a function. It gets the tasks of --list-tasks, and returns once it has run them all.
    """

    engine: Literal["slurm", "local"] | Callable[[list[dict[str, Any]]], object]
    tasks: int | None = None  # the most that a step is split into
    partition: str = ""
    account: str = ""
    gpus: int | str = ""  # for each task, as the time is
    time: str = ""


def fields_of_cluster(cluster: Cluster | None, threads: int | None) -> tuple[int, Path, int, int, str, str, str, str]:
    if cluster is None:
        return 0, PROGRAM, 0, 0, "", "", "", ""
    require(isinstance(cluster, Cluster), f"cluster is {cluster!r}. Give one such as resurface.Cluster('slurm').")
    kind = 0 if callable(cluster.engine) else 1 + choice("cluster.engine", cluster.engine, ("local", "slurm"))
    for_slurm = cluster.partition, cluster.account, str(cluster.gpus), cluster.time
    require(cluster.engine == "slurm" or not any(for_slurm), "partition, account, gpus and time are for Slurm alone.")
    tasks = 0 if cluster.tasks is None else whole("cluster.tasks", cluster.tasks, 1, 100_000)
    return kind, PROGRAM, tasks, threads or 0, *for_slurm
