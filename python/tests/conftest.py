import shutil

import numpy as np
import pytest
from PIL import Image
from support import command

import resurface


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    """The built-in scene, as a CMVS set with exact cameras."""
    folder = tmp_path_factory.mktemp("scene")
    command("render", folder, "--views", 5, "--width", 240)
    return folder


@pytest.fixture(scope="session")
def photos(scene):
    return [np.asarray(Image.open(path)) for path in sorted((scene / "visualize").iterdir())]


@pytest.fixture(scope="session")
def projections(scene):
    return [np.loadtxt(path, skiprows=1) for path in sorted((scene / "txt").iterdir())]


@pytest.fixture(scope="session")
def finished(scene, tmp_path_factory):
    return resurface.run(scene, tmp_path_factory.mktemp("finished"), quality="preview")


@pytest.fixture
def resumable(finished, tmp_path):
    """A copy of that run's folder, which a test may change."""
    return shutil.copytree(finished.folder, tmp_path / "copy")


@pytest.fixture
def random():
    return np.random.default_rng(1)
