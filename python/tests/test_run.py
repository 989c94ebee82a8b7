import multiprocessing
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from PIL import Image
from support import command

import resurface

PRODUCTS = ["sparse/images.txt", "points.ply", "mesh.ply", "model.glb"]


def products(folder):
    return [(folder / name).read_bytes() for name in PRODUCTS]


def test_a_baseline_names_folders_of_the_input(scene, tmp_path):
    with pytest.raises(resurface.BadInputError, match='no photo lies in the folder "left"'):
        resurface.run(scene / "visualize", tmp_path, baseline=("left", "right", 0.5), until="sparse")


def test_the_result_equals_the_commands(finished, scene, tmp_path):
    command("run", scene, "-o", tmp_path, "--quality", "preview")
    assert products(finished.folder) == products(tmp_path)


def test_each_option_equals_its_flag(scene, tmp_path):
    masks, config, control = tmp_path / "masks", tmp_path / "config.toml", tmp_path / "points.txt"
    masks.mkdir()
    Image.new("L", (240, 180), 255).save(masks / "00000000.png")
    config.write_text("[vote]\nsigma = 2.5\n")
    control.write_text("local\np1 0 0 0\np2 1 0 0\np3 0 1 0\n")
    run = resurface.run(
        scene,
        tmp_path / "ours",
        quality="high",
        subject="object",
        ignore_calibration=True,
        masks=masks,
        marker_size=0.025,
        control=control,
        checks=["p1", "p2"],
        crs="EPSG:32632",
        config=config,
        settings={"mesh.cell": 3, "depth.planes": False, "features.kind": "sift"},
        region=(0, 0, 0, 1, 2, 3.5),
        lens="ordinary",
        scale_bar=(0.5, {"00000000.jpg": (1.5, 2.5, 3.5, 4.5), "00000001.jpg": (5.5, 6.5, 7.5, 8.5)}),
        until="ingest",
        device="cpu",
        threads=1,
    )
    flags = """--quality high --subject object --ignore-calibration --marker-size 25mm --check p1 --check p2
        --crs EPSG:32632 --set mesh.cell=3 --set depth.planes=false --set features.kind=sift --region 0,0,0,1,2,3.5
        --lens ordinary --scale-bar 50cm 00000000.jpg:1.5,2.5,3.5,4.5 00000001.jpg:5.5,6.5,7.5,8.5
        --until ingest""".split()
    command("run", scene, "-o", tmp_path / "theirs", "--masks", masks, "--control", control, "--config", config, *flags)
    assert (run.folder / "options.toml").read_text() == (tmp_path / "theirs/options.toml").read_text()
    assert [stage["name"] for stage in run.report["stages"]] == ["ingest"]
    assert run.report["hardware"].startswith("1 thread")

    resurface.run(scene, tmp_path / "closed", watertight=True, until="ingest")
    assert "watertight = true" in (tmp_path / "closed/options.toml").read_text()


def test_tasks_give_the_same_cameras_and_debug_gives_pictures(finished, scene, tmp_path):
    names = []

    def in_turn(tasks):
        for task in tasks:
            names.append(task["name"])
            subprocess.run(task["command"], check=True, capture_output=True)

    for folder, engine in (tmp_path / "local", "local"), (tmp_path / "own", in_turn):
        resurface.run(scene, folder, until="sparse", debug=True, cluster=resurface.Cluster(engine, tasks=2))
        assert (folder / PRODUCTS[0]).read_bytes() == products(finished.folder)[0]
        assert (folder / "stages/cluster").is_dir() and any((folder / "stages/features/debug").iterdir())
    assert any(name.startswith("match") for name in names)


def test_callbacks_come_in_order_on_the_callers_thread(scene, resumable, capfd):
    steps, lines = [], []
    run = resurface.run(
        scene,
        resumable,
        quality="preview",
        redo="vote",
        on_progress=lambda stage, share: steps.append((stage, share, threading.current_thread())),
        on_message=lines.append,
    )
    stages, shares, threads = zip(*steps)
    assert list(dict.fromkeys(stages))[-3:] == ["vote", "mesh", "texture"]
    assert (min(shares), max(shares), set(threads)) == (0, 1, {threading.current_thread()})
    assert any("triangles" in line for line in lines)
    assert [stage["name"] for stage in run.report["stages"] if not stage["cached"]] == ["vote", "mesh", "texture"]
    assert capfd.readouterr() == ("", "")


def test_ctrl_c_stops_a_run_and_the_next_ends_the_same(finished, scene, tmp_path):
    script = """if True:
        import resurface, signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts without it
        show = lambda stage, share: print(stage, flush=True)
        resurface.run(*sys.argv[1:], quality="preview", device="cpu", threads=1, on_progress=show)"""
    words = [sys.executable, "-c", script, scene, tmp_path]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        assert "match\n" in child.stdout
        child.send_signal(signal.SIGINT)
        assert child.communicate()[1].endswith("KeyboardInterrupt\n")
    assert not (tmp_path / "model.glb").exists()
    run = resurface.run(scene, tmp_path, quality="preview")
    assert run.report["stages"][1]["cached"] and products(tmp_path) == products(finished.folder)


def test_an_event_or_a_callbacks_exception_stops_a_run(scene, tmp_path):
    stop = threading.Event()
    with pytest.raises(resurface.CancelledError):
        resurface.run(scene, tmp_path, cancel=stop, on_progress=lambda stage, share: stop.set())
    with pytest.raises(ZeroDivisionError):
        resurface.run(scene, tmp_path, on_progress=lambda stage, share: 1 / 0)
    assert not (tmp_path / "model.glb").exists()


def test_python_goes_on_during_a_run(scene, resumable):
    work = threading.Thread(target=lambda: resurface.run(scene, resumable, quality="preview", redo="fuse"))
    ticks = [time.monotonic()]
    work.start()
    while work.is_alive():
        time.sleep(0.005)
        ticks.append(time.monotonic())
    assert not resurface.open(resumable).report["stages"][-1]["cached"]
    assert np.diff(ticks).max() < (ticks[-1] - ticks[0]) / 2


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")  # those of NumPy's BLAS
def test_a_forked_process_can_work_too():
    image, options = np.eye(512), {"device": "cpu", "threads": 2}
    expected = resurface.filters.blur(image, **options)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(resurface.filters.blur, [image], options).get(60), expected)


def test_errors_have_their_kinds(scene, tmp_path):
    with pytest.raises(resurface.BadInputError, match="nowhere"):
        resurface.run(tmp_path / "nowhere", tmp_path / "out")
    with pytest.raises(resurface.OutOfResourceError, match="memory"):
        resurface.run(scene, tmp_path / "out", max_memory=1000)
    (tmp_path / "one").mkdir()
    shutil.copy(scene / "visualize/00000000.jpg", tmp_path / "one")
    with pytest.raises(resurface.NoReconstructionError):
        resurface.run(tmp_path / "one", tmp_path / "out")


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"quality": "best"}, "quality is 'best'. Give one of 'preview', 'normal', 'high'"),
        ({"device": "tpu"}, "tpu"),
        ({"until": "end"}, "no stage"),
        ({"threads": 0}, "threads"),
        ({"max_memory": "8G"}, "max_memory"),
        ({"marker_size": -1}, "marker_size"),
        ({"scale_bar": (1, [2, 3])}, "a dict with"),
        ({"region": (0, 1)}, "region has the shape"),
        ({"lens": "zoom"}, "zoom"),
        ({"cluster": "slurm"}, "resurface.Cluster"),
        ({"cluster": resurface.Cluster("local", partition="gpu")}, "Slurm alone"),
        ({"settings": {"mesh.colour": 1}}, "mesh.colour"),
        ({"settings": ["mesh.cell=3"]}, "Give a dict"),
    ],
)
def test_wrong_options_are_refused(scene, tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        resurface.run(scene, tmp_path, **options)


def test_the_version_is_the_programs():
    assert command("--version").split()[0] == resurface.__version__
