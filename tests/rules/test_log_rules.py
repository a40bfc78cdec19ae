import subprocess

import pytest

from jetbench.record import Record, Result
from jetbench.rules.logs.causes import known_messages
from jetbench.rules.logs.failures import failures_are_explained
from tests.logs.judging import explained
from tests.support.records import record_from

NO_GPU_START = (
    "Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot open\n"
    "Could not load dynamic library 'libcuda.so.1'; dlerror: libcuda.so.1: cannot open\n"
    "failed call to cuInit: UNKNOWN ERROR (303)\n"
    "TF-TRT Warning: Could not find TensorRT\n"
)
SMALL_POOL = "Created device /device:GPU:0 with 200 MB memory\n"


def causes_of_failure(*outputs, **facts):
    results = [Result("m", "keras", status="failed", details={"output": text}) for text in outputs]
    return [found.id for found in failures_are_explained(Record("infer", results=results, **facts))]


def test_a_failed_worker_is_blamed_only_on_what_can_have_ended_it():
    survivable = (
        NO_GPU_START + SMALL_POOL + "'MessageFactory' object has no attribute 'GetPrototype'\n"
    )
    assert causes_of_failure(survivable + "KeyError: 'x'") == []
    assert causes_of_failure(survivable + "ValueError: Unknown layer: Mine") == [
        "custom-layer-missing"
    ]


def test_a_small_pool_is_named_when_the_worker_then_ran_out_of_memory():
    output = SMALL_POOL + "OOM when allocating tensor with shape[64]"
    assert causes_of_failure(output, output) == ["gpu-oom", "gpu-memory-starved"]


@pytest.mark.parametrize(
    "numpy, is_jetson, blamed",
    [("1.19.5", True, True), ("1.19.4", True, False), ("1.19.5", False, False)],
)
def test_an_illegal_instruction_is_blamed_on_numpy_only_where_it_can_be(numpy, is_jetson, blamed):
    stack = {
        "numpy": {"version": numpy},
        "failure_output": "Fatal Python error: Illegal instruction",
    }
    found = causes_of_failure(stack=stack, board={"is_jetson": is_jetson})
    assert found == (["openblas-illegal-instruction"] if blamed else [])


@pytest.mark.parametrize(
    "board, expected",
    [
        ({"is_jetson": False, "in_container": True}, {"no-gpu-found": "info"}),
        (
            {"is_jetson": True, "in_container": False},
            {"no-gpu-found": "warning", "cuda-libs-missing": "error"},
        ),
        (
            {"is_jetson": True, "in_container": True},
            {"docker-no-nvidia-runtime": "error", "cuda-libs-missing": "error"},
        ),
    ],
)
def test_a_missing_driver_means_what_the_board_makes_it_mean(board, expected):
    record = record_from("watch", board=board, details=explained(NO_GPU_START).details)
    found = {each.id: each.severity for each in known_messages(record)}
    assert found == {**expected, "noise-no-tensorrt": "harmless"}


@pytest.mark.parametrize(
    "log, has_driver, is_alarm",
    [
        (NO_GPU_START.splitlines()[0], False, False),
        (NO_GPU_START.splitlines()[0], True, True),
        ("ImportError: libcudart.so.11.0: cannot open shared object file", False, True),
    ],
)
def test_a_desktop_needs_cuda_only_if_it_has_a_gpu_or_stops_without(log, has_driver, is_alarm):
    facts = {"board": {"is_jetson": False}, "stack": {"loader": {"desktop_driver": has_driver}}}
    record = record_from("watch", details=explained(log).details, **facts)
    assert ("cuda-libs-missing" in [each.id for each in known_messages(record)]) == is_alarm


def test_the_preload_fix_names_the_very_file_as_one_shell_word():
    path = "/my env/$(reboot)/libgomp-d22c30c5.so.1.0.0"
    (found,) = explained(
        f"ImportError: {path}: cannot allocate memory in static TLS block"
    ).findings
    script = f'LD_PRELOAD=/mine.so\n{found.fix.splitlines()[-1]}\nprintf %s "$LD_PRELOAD"'
    assert subprocess.check_output(["sh", "-c", script]).decode() == f"{path}:/mine.so"


def test_a_message_that_repeats_is_quoted_once_with_the_range_of_its_lines():
    (found,) = explained("soctherm: OC ALARM 0x00000001\n" * 500).findings
    assert found.evidence.splitlines() == [
        "Lines 1, 2, 3, 4, 5, 6, 7, 8 and more, up to 500:",
        "    1: soctherm: OC ALARM 0x00000001",
    ]
