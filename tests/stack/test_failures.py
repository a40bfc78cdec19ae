import pytest

from tests.stack.stand_ins import Verdict
from tests.support.cli import findings_by_id, record_of

# Enough of TensorFlow to be imported and asked for its devices.
DEVICES = """
from types import SimpleNamespace
def list_local_devices():
    return [SimpleNamespace(device_type="GPU", name="/device:GPU:0", memory_limit=3 * 2**30,
        physical_device_desc="device: 0, name: Xavier, pci bus id: 0:0.0, compute capability: 7.2")]
"""


def dying_of(signal):
    return (
        "import os, resource, signal\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        f"print('last words', flush=True)\nos.kill(os.getpid(), signal.{signal})"
    )


@pytest.mark.parametrize(
    "source, told",
    [
        ("raise ImportError('libhdf5 is gone')", "libhdf5 is gone"),
        (dying_of("SIGSEGV"), "SIGSEGV"),
        (dying_of("SIGKILL"), "out of memory"),
        ("raise SystemExit(0)", "exited early"),
        ("import time; time.sleep(60)", "timed out"),
    ],
)
def test_any_failed_import_is_a_finding(site, source, told):
    site.tensorflow("2.12.0", source, requires=[])
    verdict = Verdict(site.read(quick=False, timeout_s=2 if "sleep" in source else 60), {})
    assert verdict.alarms == {"import-failed"}
    assert told in verdict.found["import-failed"].evidence
    assert "importing TensorFlow" in verdict.unchecked["gpu-not-working"]


def test_numpys_illegal_instruction_is_told_from_tensorflows(site):
    site.tensorflow("2.5.0", dying_of("SIGILL"))
    site.package("numpy", "1.19.5")
    assert Verdict(site.read(quick=False), {}).alarms == {"import-failed"}

    site.package("numpy", "1.19.5", dying_of("SIGILL"))
    stack = site.read(quick=False)
    assert "last words" in stack["failure_output"]
    verdict = Verdict(stack, {})
    assert list(verdict.found) == ["openblas-illegal-instruction", "import-failed"]
    fix = verdict.found["openblas-illegal-instruction"].fix
    assert "OPENBLAS_CORETYPE=ARMV8" in fix and "numpy==1.19.4" in fix


def test_on_aarch64_even_the_quick_probe_tries_numpy_1_19_5(site):
    pretend = "os.uname = functools.partial(types.SimpleNamespace, machine='aarch64')"
    site.write("aarch64.pth", f"import functools, os, types; {pretend}")
    site.package("numpy", "1.19.5")
    assert "openblas-illegal-instruction" in Verdict(site.read(), {}).passed
    site.package("numpy", "1.19.5", dying_of("SIGILL"))
    assert "openblas-illegal-instruction" in Verdict(site.read(), {}).alarms


def test_a_crashing_protobuf_costs_no_other_fact(site):
    site.tensorflow("2.12.0", requires=["protobuf"])
    site.write("google/protobuf/__init__.py", dying_of("SIGABRT"))
    stack = site.read()
    verdict = Verdict(stack, {})
    assert stack["tensorflow"]["version"] == "2.12.0"
    assert verdict.alarms == {"import-failed"}
    assert "importing protobuf" in verdict.found["import-failed"].evidence


def test_a_listed_gpu_that_cannot_convolve_is_an_error(site):
    site.tensorflow("2.12.0", requires=[])
    site.write("tensorflow/python/client/device_lib.py", DEVICES)
    stack = site.read(quick=False)
    gpu = stack["gpus"][0]
    assert (gpu["name"], gpu["compute_capability"], gpu["memory_limit_mib"]) == (
        "Xavier",
        "7.2",
        3072,
    )
    verdict = Verdict(stack, {})
    assert verdict.alarms == {"gpu-not-working"}
    assert "running a convolution" in verdict.found["gpu-not-working"].evidence


def test_a_jetson_with_no_gpu_listed_quotes_the_reason_but_not_the_host(site):
    said = "E x.cc:1] failed call to cuInit: NO_DEVICE\\nI x.cc:2] hostname: lab-7"
    site.tensorflow("2.12.0", f"print('{said}')", requires=[])
    site.write("tensorflow/python/client/device_lib.py", "list_local_devices = list")
    stack = site.read(quick=False)
    found = Verdict(stack, {"is_jetson": True}).found["gpu-not-working"]
    assert found.severity == "error" and "cuInit: NO_DEVICE" in found.evidence
    assert "lab-7" not in str(stack)


def test_a_library_that_cannot_load_after_tensorflow_is_the_one_to_preload(site):
    error = "/opt/my libs/libgomp-d2.so.1: cannot allocate memory in static TLS block"
    site.tensorflow("2.12.0", requires=[])
    site.write("tensorflow/python/client/device_lib.py", "list_local_devices = list")
    site.package("cv2", "4.1.1", f"raise ImportError({error!r})")
    fix = Verdict(site.read(quick=False), {}).found["static-tls"].fix
    assert "export LD_PRELOAD='/opt/my libs/libgomp-d2.so.1'" in fix


def test_the_doctor_hands_a_failed_imports_output_to_the_log_reader(site):
    site.tensorflow("2.8.0", "raise TypeError('Descriptors cannot be created directly.')")
    record, status = record_of("doctor", "--python", site.python)
    assert {"import-failed", "protobuf-too-new"} <= set(findings_by_id(record))
    assert status == 1
