"""TensorRT cannot run here, so the calls to its libraries are held against their signatures."""

import ast
import inspect
import subprocess
import sys

import pytest

from jetbench.runtimes.installed import folder_of, install
from jetbench.runtimes.tensorrt import POLYGRAPHY
from tests.support.cli import CHECKOUT

WORKER = CHECKOUT / "jetbench" / "worker"


def calls_in(*paths):
    for path in paths:
        for node in ast.walk(ast.parse((WORKER / path).read_text())):
            if isinstance(node, ast.Call):
                name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
                yield name, len(node.args), [each.arg for each in node.keywords if each.arg]


@pytest.mark.once
def test_each_call_to_polygraphy_fits_its_signature(private_extras, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", private_extras["XDG_CACHE_HOME"])
    stack = {"python": {"version": ".".join(map(str, sys.version_info[:3]))}}
    pins = POLYGRAPHY.pins(stack)
    install(pins, stack)
    monkeypatch.syspath_prepend(folder_of(pins, stack))
    from polygraphy.backend import trt

    signatures = {
        n: inspect.signature(getattr(trt, n)) for n in dir(trt) if callable(getattr(trt, n))
    }
    for method in ("activate", "infer", "get_input_metadata"):
        signatures[method] = inspect.signature(getattr(trt.TrtRunner(None), method))
    signatures["add"] = inspect.signature(trt.Profile().add)
    calls = list(calls_in("converters/tensorrt_engine.py", "runtimes/tensorrt_engine.py"))
    checked = [call for call in calls if call[0] in signatures]
    for name, positional, keywords in checked:
        signatures[name].bind_partial(*[None] * positional, **dict.fromkeys(keywords))
    assert len(checked) == 11
    assert trt.CreateConfig(fp16=True, memory_pool_limits={}).fp16


@pytest.mark.stack
def test_tf_trt_takes_our_parameters_and_a_model_with_no_engine_is_not_called_tensorrt(models):
    code = """
import inspect, sys
from jetbench.worker.converters import tf_trt
trt = tf_trt.trt_convert
trt.TrtConversionParams(precision_mode="FP16", max_workspace_size_bytes=1, use_calibration=False)
inspect.signature(trt.TrtGraphConverterV2).bind(input_saved_model_dir="", conversion_params=None)
tf_trt.require_engines(sys.argv[1])
"""
    command = [sys.executable, "-c", code, str(models / "cnn")]
    done = subprocess.run(command, cwd=str(CHECKOUT), stderr=subprocess.PIPE)
    assert (
        done.stderr.decode()
        .strip()
        .endswith("TF-TRT made no engine, so this would be plain TensorFlow.")
    )
