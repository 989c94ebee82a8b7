"""Photos to cameras, a point cloud and a textured mesh.

    run = resurface.run("photos", "out", quality="preview")  # or resurface.open("out")
    run.cameras[0].centre, run.points.positions, run.mesh.faces
    run.export("model.glb")

The modules filters, keypoints, sfm, graph_cuts and voting offer the kernels on NumPy arrays.
"""

from . import _native, filters, graph_cuts, keypoints, sfm, voting
from ._camera import Camera
from ._cluster import Cluster
from ._errors import BadInputError, CancelledError, Error, InternalError, NoReconstructionError, OutOfResourceError
from ._reconstruction import Comparison, Frame, Mesh, Points, Reconstruction, SparsePoints, Volume, open
from ._run import run

__version__ = _native.VERSION

__all__ = [
    "BadInputError",
    "Camera",
    "CancelledError",
    "Cluster",
    "Comparison",
    "Error",
    "Frame",
    "InternalError",
    "Mesh",
    "NoReconstructionError",
    "OutOfResourceError",
    "Points",
    "Reconstruction",
    "SparsePoints",
    "Volume",
    "filters",
    "graph_cuts",
    "keypoints",
    "open",
    "run",
    "sfm",
    "voting",
]
