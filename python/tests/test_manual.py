"""Runs the manual's Python. tests/tools/manual_test.cpp runs its shell commands."""

import re
import shutil

import numpy as np
from support import ROOT, distance_to_scene


def run_page(page):
    names = {}
    for block in re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S):
        exec(compile(block, page, "exec"), names)
    return names


def test_the_guide(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(scene, "photos")
    names = run_page("guides/python.md")
    assert (tmp_path / "model.glb").read_bytes().startswith(b"glTF")
    assert len(names["lifted"]) > 10_000 and np.median(distance_to_scene(names["lifted"])) < 0.01


def test_the_reference(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(scene / "visualize/00000000.jpg", "a.jpg")
    shutil.copy(scene / "visualize/00000001.jpg", "b.jpg")
    names = run_page("python.md")
    assert len(names["inliers"]) > 0.8 * len(names["pairs"]) > 100
    assert 0.05 < names["bright"].mean() < 0.95
