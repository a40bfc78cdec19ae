"""The stack's rules on facts alone, as a snapshot replays them."""

import subprocess

import pytest

from tests.stack.stand_ins import SELECTOR, Verdict

ORIN = {"is_jetson": True, "l4t": "35.4.1", "compute_capability": "8.7"}
NANO = {"is_jetson": True, "l4t": "32.7.4", "compute_capability": "5.3"}
PURE = {"backend": "python", "native_backend": None}
OLD_TENSORFLOW = {"version": "2.5.0", "requires": {"protobuf": ">=3.9.2", "numpy": ""}}


def stack(**changes):
    """A healthy JetPack 5. A dictionary is merged into its fact, and None removes one."""
    facts = {
        "python": {"executable": "/usr/bin/python3", "version": "3.8.10", "machine": "aarch64"},
        "tensorflow": {
            "version": "2.12.0+nv23.6",
            "folder": "/site/tensorflow",
            "distributions": ["tensorflow"],
            "bytecode": {"cached": True, "writable": True},
            "requires": {
                "protobuf": "!=4.21.0,<5.0.0dev,>=3.20.3",
                "numpy": "<1.24,>=1.22",
                "h5py": ">=2.9.0",
                "keras": "<2.13,>=2.12.0",
            },
            "is_cuda_build": True,
            "is_tensorrt_build": True,
            "compute_capabilities": ["sm_72", "compute_87"],
            "libraries": [],
        },
        "protobuf": {"version": "4.25.3", "backend": "upb", "native_backend": "upb"},
        "numpy": {"version": "1.23.5"},
        "h5py": {"version": "3.7.0"},
        "keras": {"version": "2.12.0"},
        "pip": {"version": "23.0"},
        "environment": {},
        "live": True,
        "loader": {"complete": True, "libraries": [], "ptxas": True, "libdevice": True},
        "unknown": {},
    }
    for name, change in changes.items():
        facts[name] = {**facts.get(name, {}), **change} if isinstance(change, dict) else change
    return {name: value for name, value in facts.items() if value is not None}


def found(cause, board=ORIN, **changes):
    """The finding, once the shell has accepted the syntax of its commands."""
    finding = Verdict(stack(**changes), board).found[cause]
    commands = [line for line in finding.fix.splitlines() if line.startswith("    ")]
    subprocess.run(["sh", "-n"], input="\n".join(commands).encode(), check=True)
    return finding


def test_the_starting_point_is_healthy():
    assert Verdict(stack(), ORIN).alarms == set()


@pytest.mark.parametrize(
    "changes, why, fix",
    [
        (
            {"python": {"version": "3.6.9"}, "tensorflow": OLD_TENSORFLOW},
            "no native aarch64 wheel for Python 3.6",
            "scripts/build-protobuf --python",
        ),
        ({"protobuf": {**PURE, "version": "3.17.3"}}, "misnames", "'protobuf>=4.21.6,<5.0.0dev'"),
        (
            {"protobuf": {**PURE, "version": "3.6.1"}, "tensorflow": OLD_TENSORFLOW},
            "before 3.17",
            "protobuf==3.19.6",
        ),
        ({"python": {"version": "3.11.2"}}, "Python 3.11", "'protobuf>=4.21.6,<5.0.0dev'"),
        ({"pip": {"version": "19.2.3"}}, "pip 19.2.3", "pip install --upgrade pip\n"),
        (
            {"tensorflow": {"version": "2.20.0", "requires": {"protobuf": ">=5.28.0"}}},
            "without its native extension",
            "'protobuf>=5.28.0'",
        ),
    ],
)
def test_pure_python_protobuf_gets_its_reason_and_its_own_fix(changes, why, fix):
    finding = found(
        "protobuf-pure-python", **{"protobuf": {**PURE, "version": "3.20.3"}, **changes}
    )
    assert why in finding.evidence
    assert fix in finding.fix and "unset" not in finding.fix


def test_unsetting_the_variable_is_not_enough_where_it_hides_a_protobuf_too_new():
    finding = found(
        "protobuf-pure-python",
        tensorflow=OLD_TENSORFLOW,
        protobuf={"backend": "python"},
        environment={SELECTOR: "python"},
    )
    assert f"unset {SELECTOR}" in finding.fix and "protobuf==3.19.6" in finding.fix


def test_a_slow_load_is_blamed_on_protobuf_and_not_on_a_hidden_gpu():
    facts = stack(protobuf=PURE, environment={"CUDA_VISIBLE_DEVICES": ""})
    assert Verdict(facts, ORIN, "load-time").alarms == {"protobuf-pure-python"}
    assert "gpu-hidden" in Verdict(facts, ORIN, "infer").alarms


TF_2_16 = {"version": "2.16.1", "requires": {"numpy": ">=1.23.5", "keras": ">=3.0.0"}}
TF_2_22 = {"version": "2.22.1", "requires": {"numpy": ">=1.26.0"}}
TF_2_11 = {"version": "2.11.0", "requires": {"protobuf": "<3.20,>=3.9.2"}}
LEGACY = {"TF_USE_LEGACY_KERAS": "1"}
TENSORRT_8 = {"tensorrt_version": "8.5.2"}
CASES = [
    ("protobuf-too-new", "error", "protobuf==3.19.6", {"tensorflow": OLD_TENSORFLOW}),
    ("protobuf-too-new", "warning", "<5.0.0dev", {"protobuf": {"version": "6.30.0"}}),
    (
        "protobuf-too-new",
        "info",
        "3.19.6",
        {"tensorflow": TF_2_11, "protobuf": {"version": "3.20.3"}},
    ),
    ("protobuf-too-old", "error", ">=4.21.6", {"protobuf": {"version": "3.19.6"}}),
    ("protobuf-too-old", "warning", ">=4.21.6", {"protobuf": {"version": "4.21.0"}}),
    (
        "numpy2-abi",
        "error",
        "'numpy>=1.23.5,<2'",
        {"tensorflow": TF_2_16, "numpy": {"version": "2.0.0"}},
    ),
    (
        "numpy-alias-removed",
        "error",
        "'numpy<1.24'",
        {"tensorflow": OLD_TENSORFLOW, "numpy": {"version": "1.24.4"}},
    ),
    (
        "numpy-too-new",
        "error",
        "'numpy>=1.26.0,<2.6'",
        {"tensorflow": TF_2_22, "numpy": {"version": "2.6.0rc1"}},
    ),
    ("requirement-unmet", "info", "numpy<1.24", {"numpy": {"version": "1.24.4"}}),
    ("requirement-unmet", "warning", "numpy<1.24", {"numpy": {"version": "1.17.4"}}),
    ("requirement-unmet", "error", "h5py>=2.9.0", {"numpy": None, "h5py": None}),
    ("h5py3-decode", "error", "h5py==2.10.0", {"tensorflow": {"needs_h5py_2": True}}),
    ("keras-tf-mismatch", "error", "'keras==2.12.*'", {"keras": {"version": "3.0.5"}}),
    ("keras-tf-mismatch", "error", "'keras==2.12.*'", {"keras": None}),
    ("keras-tf-mismatch", "error", "'keras>=3.0.0'", {"tensorflow": TF_2_16}),
    (
        "keras-tf-mismatch",
        "error",
        "--no-deps 'tf_keras==2.16.*'",
        {"tensorflow": TF_2_16, "environment": LEGACY},
    ),
    (
        "cpu-only-wheel",
        "error",
        "uninstall -y tensorflow\n",
        {"tensorflow": {"is_cuda_build": False}},
    ),
    (
        "cpu-only-wheel",
        "error",
        "sudo -H /usr/bin/python3",
        {"tensorflow": {"is_cuda_build": False, "writable": False}},
    ),
    (
        "wheel-python-mismatch",
        "error",
        "python3.8 -m venv",
        {"tensorflow": {"is_cuda_build": False}, "python": {"version": "3.11.2"}},
    ),
    (
        "wheel-python-mismatch",
        "error",
        "v512",
        {"tensorflow": {"wheel_tags": ["cp36-cp36m-linux_aarch64"]}},
    ),
    (
        "tensorflow-missing",
        "warning",
        "apt-get install -y python3-pip",
        {"tensorflow": None, "pip": None},
    ),
    (
        "ptx-jit",
        "warning",
        "v512",
        {"tensorflow": {"compute_capabilities": ["sm_80", "compute_86"]}},
    ),
    ("ptx-jit", "error", "v512", {"tensorflow": {"compute_capabilities": ["sm_80", "compute_90"]}}),
    ("tftrt-not-built", "info", "ONNX", {"tensorflow": {"is_tensorrt_build": False}}),
    (
        "tensorrt-version-mismatch",
        "warning",
        "v512",
        {"tensorflow": TENSORRT_8, "tensorrt": {"version": "8.4.1"}},
    ),
    (
        "ptxas-missing",
        "info",
        "cuda-nvcc-11-4",
        {"loader": {"ptxas": False}, "cuda": {"version": "11.4.19"}},
    ),
    ("libdevice-missing", "info", "xla_gpu_cuda_data_dir", {"loader": {"libdevice": False}}),
    (
        "no-bytecode-cache",
        "warning",
        "sudo /usr/bin/python3 -m compileall -qq /site",
        {"tensorflow": {"bytecode": {"cached": False, "writable": False}}},
    ),
    ("slow-import", "info", "alive", {"import_s": 12.0}),
    ("gpu-memory-grab", "info", "GROWTH=true", {"environment": {"TF_FORCE_GPU_ALLOW_GROWTH": "1"}}),
    (
        "slow-environment",
        "warning",
        "unset CUDA_LAUNCH_BLOCKING OMP_NUM_THREADS",
        {"environment": {"CUDA_LAUNCH_BLOCKING": "1", "OMP_NUM_THREADS": "1"}},
    ),
    (
        "slow-environment",
        "info",
        "unset TF_CPP_MIN_LOG_LEVEL",
        {"environment": {"TF_CPP_MIN_LOG_LEVEL": "3"}},
    ),
]


@pytest.mark.parametrize("cause, severity, fix, changes", CASES, ids=[case[0] for case in CASES])
def test_each_fault_has_its_severity_and_its_command(cause, severity, fix, changes):
    finding = found(cause, **changes)
    assert finding.severity == severity
    assert fix in finding.fix


@pytest.mark.parametrize(
    "changes",
    [
        {
            "tensorflow": {"version": "2.18.0", "requires": {}},
            "numpy": {"version": "2.0.2"},
            "keras": None,
        },
        {"tensorflow": TF_2_16, "environment": LEGACY, "tf_keras": {"version": "2.16.0"}},
        {"tensorflow": TENSORRT_8, "tensorrt": {"version": "8.6.2.3"}},
        {"python": {"version": "3.9.5"}},
        {"environment": {"CUDA_LAUNCH_BLOCKING": "0", "TF_NUM_INTRAOP_THREADS": "12"}},
    ],
)
def test_lookalikes_of_faults_give_no_alarm(changes):
    assert Verdict(stack(**changes), ORIN).alarms == set()


@pytest.mark.parametrize(
    "tensorflow, numpy, seen, is_too_new",
    [
        (TF_2_22, "2.5.5", {}, False),
        (TF_2_22, "2.6.0", {"import_s": 2.0}, False),
        ({**TF_2_22, "marks_numpy_functions": False}, "2.6.0", {}, False),
        ({**TF_2_22, "version": "2.23.0"}, "2.6.0", {}, False),
        ({**TF_2_22, "version": "2.23.0", "marks_numpy_functions": True}, "2.7.0", {}, True),
        (TF_2_16, "2.6.0", {}, False),
    ],
)
def test_numpy_is_too_new_only_for_a_tensorflow_that_it_breaks(tensorflow, numpy, seen, is_too_new):
    facts = stack(tensorflow=tensorflow, numpy={"version": numpy}, **seen)
    assert ("numpy-too-new" in Verdict(facts, ORIN).found) == is_too_new


@pytest.mark.parametrize("python, is_limited", [("3.11.9", False), ("3.12.3", True)])
def test_pypis_tensorflow_is_advised_with_a_numpy_that_it_imports_under(python, is_limited):
    desktop = {"is_jetson": False}
    fix = found("tensorflow-missing", desktop, python={"version": python}, tensorflow=None).fix
    assert ("install tensorflow 'numpy<2.6'" in fix) == is_limited


def test_the_source_of_a_patched_old_release_outranks_its_version():
    old = {"version": "1.15.5+nv23.3", "requires": {}}
    assert "h5py3-decode" in Verdict(stack(tensorflow=old), ORIN).found
    assert (
        "h5py3-decode" not in Verdict(stack(tensorflow={**old, "needs_h5py_2": False}), ORIN).found
    )


@pytest.mark.parametrize(
    "value, hides",
    [
        ("", True),
        ("-1", True),
        ("1", True),
        ("all", True),
        ("-1,0", True),
        ("0", False),
        ("0,1", False),
    ],
)
def test_a_jetson_has_only_gpu_0(value, hides):
    verdict = Verdict(stack(environment={"CUDA_VISIBLE_DEVICES": value}), ORIN)
    assert verdict.alarms == ({"gpu-hidden"} if hides else set())


def test_a_machine_without_a_gpu_is_not_alarmed_about_one():
    facts = stack(
        tensorflow={"libraries": ["libcudnn.so.8"]},
        gpus=[],
        environment={"CUDA_VISIBLE_DEVICES": ""},
    )
    assert Verdict(facts, {}).alarms == set()


def test_a_desktop_with_a_gpu_is_sent_to_pips_cuda_libraries():
    tensorflow = {**TF_2_16, "libraries": ["libcudnn.so.8"]}
    finding = found("cuda-libs-missing", {}, tensorflow=tensorflow, loader={"desktop_driver": True})
    assert "'tensorflow[and-cuda]==2.16.1'" in finding.fix


@pytest.mark.parametrize("correct", [True, False])
def test_a_desktop_gpu_runs_code_of_an_earlier_minor_and_must_get_the_right_result(correct):
    facts = stack(
        tensorflow={"compute_capabilities": ["sm_80"]},
        gpus=[{"name": "RTX 3060", "compute_capability": "8.6"}],
        convolution={"correct": correct},
    )
    verdict = Verdict(facts, {})
    assert "ptx-jit" in verdict.passed
    assert verdict.alarms == (set() if correct else {"gpu-not-working"})


@pytest.mark.parametrize(
    "board, python, cuda, cudnn, advice",
    [
        (NANO, "3.6.9", "10.2.300", "8.2.1", "2.7.0+nv22.1 'protobuf<3.20' 'numpy!=1.19.5'"),
        ({**ORIN, "l4t": "36.9.0"}, "3.10.12", "12.6.11", "9.3.0", "/v61 "),
        ({**ORIN, "l4t": "36.4.3"}, "3.10.12", "12.2.12", "8.9.4", "/v60 "),
        ({"is_jetson": True}, "3.8.10", "11.4.19", "8.6.0", "/v512 "),
        ({"is_jetson": True}, "3.12.3", "13.0.0", "9.12.0", "cat /etc/nv_tegra_release"),
        ({**ORIN, "l4t": "38.2.0"}, "3.12.3", "13.0.0", "9.12.0", "No NVIDIA wheel is known"),
    ],
)
def test_the_wheel_follows_the_release_and_the_libraries_at_hand(
    board, python, cuda, cudnn, advice
):
    versions = {"python": python, "cuda": cuda, "cudnn": cudnn}
    changes = {name: {"version": version} for name, version in versions.items()}
    assert advice in found("tensorflow-missing", board, tensorflow=None, **changes).fix
