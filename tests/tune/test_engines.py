"""From ONNX to a checked engine, on stand-ins for each TensorRT."""

import json
import shutil
import sys

import numpy as np
import pytest

from tests.support.boards import make_board
from tests.support.cli import BRIEF_CALLS, findings_by_id, jetbench, record_of, refusal
from tests.support.engines import (
    PREPARED,
    by_name,
    frames,
    on,
    python_with_only_numpy,
    run_python,
    small_network,
)
from tests.support.tensorrt_board import install

pytestmark = pytest.mark.once
SLOW_IN_FP32 = {"fp32": 80, "fp16": 25, "int8": 1, "dla": 90}
BRIEFLY = ["--runs", 1, "--runtime", "tensorrt", *BRIEF_CALLS]


def tuned(model, board, folder, *options):
    arguments = "tune", model, "--out", folder / "out", *BRIEFLY, *options
    return record_of(*arguments, env=on(board, folder), one_core=True)


def built(board):
    """What each build was asked for, besides what all are."""
    flags = ("--int8", "--fp16", "--useDLACore=0")
    return ["".join(word for word in words if word in flags) for words in board.builds()]


@pytest.mark.parametrize(
    "version, module, winner, builds",
    [
        ("8.0", "nano", "tensorrt-fp16", 2),
        ("8.2", "xavier-nx", "tensorrt-int8", 5),
        ("8.5", "orin-nano", "tensorrt-int8", 3),
        ("10.3", "agx-orin", "tensorrt-int8", 5),
    ],
)
def test_a_board_with_only_numpy_builds_all_that_its_module_has(
    tmp_path, version, module, winner, builds
):
    board = install(tmp_path / "board", version, module, call_ms=SLOW_IN_FP32)
    python = python_with_only_numpy(tmp_path / "venv")
    record, status = tuned(PREPARED, board, tmp_path, "--python", python)
    ran = {name: r for name, r in by_name(record).items() if r["status"] != "skipped"}
    assert [r.get("reason") for r in ran.values()] == [None] * builds
    assert (status, record["tuning"]["winner"], len(board.builds())) == (0, winner, builds)
    assert ran["tensorrt-fp32"]["accuracy"]["error"] < ran["tensorrt-fp16"]["accuracy"]["error"]
    assert board.calibrations() == [3] * sum("int8" in name for name in ran)
    if builds == 5:
        on_the_dla = ran["tensorrt-dla-fp16"]
        assert on_the_dla["provider"] == "DLA" and on_the_dla["build"]["dla_parts"]
        assert any("Flatten" in n or "features" in n for n in on_the_dla["build"]["fell_back"])
    moved = tmp_path / "moved"
    (tmp_path / "out").rename(moved)
    assert run_python(python, board.environment, moved / "load.py")[0] == 0


def test_after_an_upgrade_or_on_another_orin_one_command_builds_it_again(tmp_path):
    board = install(tmp_path / "board", "8.5", "orin-nx", call_ms=SLOW_IN_FP32)
    options = "--fps", 4
    record, _ = tuned(PREPARED, board, tmp_path, *options)
    assert (
        built(board) == [""]
        and "keeps the frame rate" in by_name(record)["tensorrt-fp16"]["reason"]
    )
    loader, engine = tmp_path / "out" / "load.py", tmp_path / "out" / "model" / "model.engine"

    def load(*arguments):
        return run_python(sys.executable, board.environment, loader, *arguments)

    install(board.folder, "8.5", "orin-nano")
    status, said = load()
    assert status == 1 and "8 SMs and 16 GB, and this machine has TensorRT 8.5.2.2 on Orin" in said
    before = engine.read_bytes()
    install(board.folder, "10.3", "orin-nx", swaps_outputs=True)
    assert load()[1].endswith(f"    {sys.executable} {loader} --rebuild\n")
    assert "so the old one stays" in load("--rebuild")[1] and engine.read_bytes() == before
    install(board.folder, "10.3", "orin-nx")
    assert (load("--rebuild")[0], load()[0]) == (0, 0)
    install(board.folder, "8.5", "orin-nx")
    builds = len(board.builds())
    record, status = tuned(PREPARED, board, tmp_path, *options, "--tolerance", 0.01)
    assert (status, record["results"][0]["build"]["reused"], len(board.builds())) == (0, 1, builds)


def test_a_swapped_buffer_fails_the_check_and_nothing_coarser_is_built(tmp_path):
    board = install(tmp_path / "board", "8.2", "xavier-nx", swaps_outputs=True)
    np.save(str(tmp_path / "x.npy"), frames())
    model = small_network(tmp_path / "m.onnx")
    record, _ = tuned(model, board, tmp_path, "--input", tmp_path / "x.npy")
    results = by_name(record)
    assert results["tensorrt-fp32"]["reason"].endswith("the conversion is broken.")
    assert "tensorrt-fp32 was rejected" in results["tensorrt-dla-int8"]["reason"]
    assert (record["tuning"]["winner"], built(board)) == ("onnx", [""])


def test_a_refused_op_is_named_with_the_parsers_own_words(tmp_path):
    board = install(tmp_path / "board", "8.0")
    model = small_network(tmp_path / "m.onnx", more=[("Sign", ["raw"], "far")])
    results = by_name(tuned(model, board, tmp_path, "--allow-reduced-precision")[0])
    assert "parser lacks the op Sign: Plugin not found" in results["tensorrt-fp32"]["reason"]
    assert "the parser refused" in results["tensorrt-fp16"]["reason"] and built(board) == [""]


def test_a_saved_model_gets_an_engine_with_no_input_and_only_fp32_is_built(
    models, tmp_path, private_extras
):
    board = install(tmp_path / "board", "10.3", "orin-nano")
    (tmp_path / "cache").symlink_to(private_extras["XDG_CACHE_HOME"])
    record, _ = tuned(models / "cnn", board, tmp_path, "--install", "--goal", "startup")
    assert (record["tuning"]["winner"], built(board)) == ("tensorrt-fp32", [""])
    assert "reduced-precision-held-back" in findings_by_id(record)
    assert (tmp_path / "out" / "requirements.txt").read_text().split() == ["numpy", "tensorrt"]


def test_builds_have_their_own_time_and_raising_a_limit_keeps_what_is_built(tmp_path):
    board = install(tmp_path / "board", "8.2", call_ms=SLOW_IN_FP32)
    first, _ = tuned(PREPARED, board, tmp_path, "--budget", 0.1, "--timeout", 500)
    assert "tensorrt-fp16" in first["tuning"]["untried"] and built(board) == [""]
    install(board.folder, "8.2", call_ms=SLOW_IN_FP32, build_s=500)
    arguments = "tune", PREPARED, "--out", tmp_path / "out", *BRIEFLY, "--timeout", 600
    done = jetbench(*arguments, "--build-budget", 2, env=on(board, tmp_path))
    assert done.stdout.startswith("Not finished: 2 s was too short to build tensorrt-fp16.")
    assert "--timeout 600 --build-budget 21600\n" in done.stdout
    assert "building tensorrt-fp16 (" in done.stderr and " s left)" in done.stderr
    install(board.folder, "8.2", call_ms=SLOW_IN_FP32)
    [timings] = (tmp_path / "cache" / "jetbench" / "tensorrt").glob("*.gz")
    done = jetbench(*arguments, "--verbose", env=on(board, tmp_path))
    assert done.stdout.startswith("tensorrt-fp16 on the GPU") and built(board).count("") == 1
    assert "bytes of timing cache from" in done.stderr and "8.2.1.8" in timings.name


@pytest.mark.parametrize(
    "fault, words",
    [
        ("no tactic", "Could not find any implementation for node"),
        ("abort", "Assertion `"),
        ("silent", "It gave no reason"),
    ],
)
def test_a_failed_build_says_why_and_a_damaged_timing_cache_is_not_why(tmp_path, fault, words):
    board = install(tmp_path / "board", "8.2", build_fault=fault)
    cache = tmp_path / "cache" / "jetbench" / "tensorrt"
    cache.mkdir(parents=True)
    (cache / "8.2.1.8-NVIDIA-Tegra-X1-5-3-1-4.timings.gz").write_bytes(b"\x1f\x8b\x08cut")
    record, status = tuned(PREPARED, board, tmp_path)
    assert status == 3 and words in record["results"][0]["reason"]
    assert not (tmp_path / "out").exists() and built(board) == ["", "--fp16"]


@pytest.mark.parametrize(
    "faults, removed, said, package",
    [
        ({}, "bin/trtexec", "no trtexec", "libnvinfer-bin"),
        ({}, "site/tensorrt/__init__.py", "", "python3-libnvinfer"),
        (
            {"import_error": "libnvdla_compiler.so: cannot open shared object file"},
            None,
            "libnvdla_compiler.so",
            "nvidia-l4t-dla-compiler",
        ),
        ({"aborts_on_import": True}, None, "SIGABRT", None),
    ],
)
def test_a_broken_tensorrt_names_its_package_and_hides_no_other_runtime(
    tmp_path, faults, removed, said, package
):
    board = install(tmp_path / "board", "10.3", "orin-nx", **faults)
    if removed == "bin/trtexec":
        (board.folder / removed).unlink()
    elif removed:
        shutil.rmtree(str(board.site / "tensorrt"))
    root = make_board(tmp_path / "root", "agx-orin").path
    options = "--runtime", "tensorrt,onnx", "--root", root, "--budget", 0.1
    record, status = tuned(PREPARED, board, tmp_path, *options)
    findings = findings_by_id(record)
    assert (status, record["tuning"]["winner"]) == (0, "onnx-cpu")
    assert said in by_name(record)["tensorrt-fp32"]["reason"]
    assert not package or f"apt-get install {package}\n" in findings["tensorrt-missing"]["fix"]
    assert "https://" in findings["onnxruntime-cpu-only"]["fix"]


def test_a_prepared_folder_says_what_it_needs_and_what_is_too_late_to_give(tmp_path):
    python, out = python_with_only_numpy(tmp_path / "venv"), ("--out", tmp_path / "out")
    environment = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    message = refusal("tune", PREPARED, *out, "--python", python, env=environment)
    assert "needs TensorRT or ONNX Runtime" in message and "--install" in message
    assert "Give --batch to `jetbench prepare`" in refusal("tune", PREPARED, *out, "--batch", 2)
    assert "Give it to `jetbench tune`" in refusal("infer", PREPARED)
    copy = tmp_path / "copy"
    shutil.copytree(str(PREPARED), str(copy))
    assert "would replace" in refusal("tune", copy, "--out", copy)
    (copy / "reference" / "inputs.npz").write_bytes(b"PK")
    assert "reference/inputs.npz is cut short" in refusal("tune", copy)
    manifest = json.loads((copy / "prepared.json").read_text())
    (copy / "prepared.json").write_text(json.dumps({**manifest, "split": 1}))
    assert "has been changed" in refusal("tune", copy)
    (copy / "prepared.json").write_text(json.dumps({**manifest, "format": 2}))
    assert "Update jetbench" in refusal("tune", copy)
    (copy / "prepared.json").unlink()
    assert "lacks its prepared.json" in refusal("tune", copy, *out)
