"""The running interpreter's own TensorFlow and protobuf."""

import json
import sys

import pytest

from jetbench.board.opening import open_root
from jetbench.launch import run_worker
from jetbench.stack import read_stack
from jetbench.stack.versions import numbers
from tests.stack.stand_ins import SELECTOR, Verdict

pytestmark = pytest.mark.stack


def quick_stack():
    return read_stack(sys.executable, open_root(None), quick=True)


def test_the_full_probe_finds_nothing_wrong():
    stack = read_stack(sys.executable, open_root(None), quick=False)
    verdict = Verdict(json.loads(json.dumps(stack)))
    assert stack["import_s"] > 0
    assert verdict.alarms == set()
    assert {"import-failed", "protobuf-pure-python", "numpy2-abi"} <= set(verdict.passed)
    if not stack["gpus"]:
        assert verdict.unchecked["gpu-not-working"] == "this machine has no NVIDIA GPU"


def test_the_convolution_is_right_and_the_files_name_the_version_that_imports():
    arguments = {"numpy_only": False, "convolve": True, "device_type": "CPU"}
    trial = run_worker(sys.executable, "probe_runtime", arguments)
    assert trial.failure is None, trial.output
    assert trial.reports["convolution"] == {"device": "/device:CPU:0", "correct": True}
    assert quick_stack()["tensorflow"]["version"].startswith(trial.reports["version"])


def test_the_build_is_read_without_importing_it():
    stack = quick_stack()
    tensorflow = stack["tensorflow"]
    assert {"numpy", "protobuf", "h5py"} <= set(tensorflow["requires"])
    assert tensorflow["needs_protobuf_3"] == (numbers(tensorflow["version"]) < (2, 12))
    assert "--quick" in Verdict(stack).unchecked["gpu-not-working"]
    if tensorflow["is_cuda_build"]:
        assert f"libcudnn.so.{tensorflow['cudnn_version']}" in tensorflow["libraries"]
        assert len(tensorflow["libraries"]) == 6
        assert tensorflow["compute_capabilities"][-1].startswith("compute_")


def test_the_slow_backend_is_blamed_on_the_variable_that_selects_it(monkeypatch):
    monkeypatch.setenv(SELECTOR, "python")
    verdict = Verdict(quick_stack())
    assert verdict.alarms == {"protobuf-pure-python"}
    found = verdict.found["protobuf-pure-python"]
    assert SELECTOR in found.evidence
    assert found.fix.endswith(f"\n    unset {SELECTOR}")


@pytest.mark.parametrize("selected", ["cpp", "c++"])
def test_selecting_cpp_is_a_fault_only_where_the_extension_is_missing(selected, monkeypatch):
    monkeypatch.setenv(SELECTOR, selected)
    stack = quick_stack()
    verdict = Verdict(stack)
    if stack["protobuf"]["native_backend"] == "cpp":
        assert (stack["protobuf"]["backend"], verdict.alarms) == ("cpp", set())
    else:
        assert "backend" not in stack["protobuf"]
        assert verdict.alarms == {"protobuf-forced-cpp", "import-failed"}


def test_only_relevant_variables_are_kept(monkeypatch):
    monkeypatch.setenv("CUDA_LAUNCH_BLOCKING", "1")
    monkeypatch.setenv("TF_VAR_password", "secret")
    assert quick_stack()["environment"] == {"CUDA_LAUNCH_BLOCKING": "1"}
