import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]


def command(*words):
    words = [sys.executable, "-m", "resurface", *map(str, words)]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def project(projection, points):
    pixels = points @ projection[:, :3].T + projection[:, 3]
    return pixels[:, :2] / pixels[:, 2:]


def distance_to_scene(points):
    """From the blocks and balls of datasets/render/scene.cpp."""
    blocks = [
        ((0, 0, -0.1), (2.2, 2.2, 0.1)),
        ((0.45, 0.35, 0.3), (0.35, 0.3, 0.3)),
        ((-0.35, 0.75, 0.45), (0.12, 0.12, 0.45)),
    ]
    balls = [((-0.55, -0.25, 0.36), 0.4), ((0.45, 0.35, 0.78), 0.2), ((0.5, -0.65, 0.2), 0.24)]
    beyond = [np.abs(points - centre) - half for centre, half in blocks]
    signed = [np.linalg.norm(np.maximum(each, 0), axis=1) + np.minimum(each.max(axis=1), 0) for each in beyond]
    signed += [np.linalg.norm(points - centre, axis=1) - radius for centre, radius in balls]
    return np.abs(np.min(signed, axis=0))
