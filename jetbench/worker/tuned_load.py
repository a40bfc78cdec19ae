"""Loads the model in this folder, which `jetbench tune` wrote. It needs no jetbench.

    from load import load
    model = load()
    outputs = model({"input_name": array})  # numpy arrays, by the original model's names

Or call drop_in() at the top of a program: it then gets this model where it loads the original.

tuned.json lists the names, and the shapes that each input `accepts` (null is any size).
`python load.py` replays stored inputs as a self-test. After a JetPack upgrade,
`python load.py --rebuild` builds a TensorRT engine again, from the ONNX file beside it.
"""

import importlib
import json
import os
import shlex
import sys
import zlib
from typing import Any, Callable, Dict

Arrays = Dict[str, Any]

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "tuned.json"), encoding="utf-8") as _file:
    TUNED = json.load(_file)


def load() -> Callable[[Arrays], Arrays]:
    """Raises RuntimeError rather than run on the wrong device, or with another GPU's engine."""
    Model.import_runtime()
    Model.start_device()
    return Model()


def drop_in() -> None:
    """From now on this model stands in for the original, which serves the calls that it cannot."""
    runtime_module("drop_in").install_alone(TUNED, load)


def runtime_module(name: str) -> Any:
    """From runtime/, under a name of its own, so that one program can load several models."""
    package = f"_tuned_runtime_{zlib.crc32(os.fsencode(HERE)):x}"
    if package not in sys.modules:
        sys.modules[package] = type(sys)(package)
        sys.modules[package].__path__ = [os.path.join(HERE, "runtime")]
    return importlib.import_module(f"{package}.{name}")


class Model:
    """The steps of `load` stand apart so that each can be timed."""

    _runtime: Any = None
    _settings = dict(TUNED["settings"], device=TUNED["device"])

    @classmethod
    def import_runtime(cls) -> None:
        if os.path.join(HERE, "packages") not in sys.path:
            sys.path.append(os.path.join(HERE, "packages"))  # Last, so that your own packages win.
        try:
            cls._runtime = runtime_module(TUNED["loader"]).Model
        except ImportError as error:
            needed = ", ".join(TUNED["requirements"])
            raise RuntimeError(f"This model needs {needed}, and: {error}") from error
        if TUNED["imports"]:
            names = [os.path.join(HERE, n) if n.endswith(".py") else n for n in TUNED["imports"]]
            objects = runtime_module("user_code").import_user_modules(names)
            cls._settings["custom_objects"] = objects

    @classmethod
    def start_device(cls, *_: Any) -> None:
        if TUNED["built_for"]:
            gpu = runtime_module("gpu_identity").gpu_identity()
            here = {"gpu": gpu, "tensorrt": gpu and cls._runtime.tensorrt_version()}
            if here != TUNED["built_for"]:
                raise RuntimeError(
                    f"This model's engine was built for {_named(TUNED['built_for'])}, and this "
                    f"machine has {_named(here)}.{_way_to_rebuild() if gpu else ''}"
                )
        cls._runtime.start_device(cls._settings)

    def __init__(self, *_: Any) -> None:
        numpy = importlib.import_module("numpy")
        self._asarray, self._names = numpy.asarray, {each["name"] for each in TUNED["inputs"]}
        self._inputs, self._outputs = (
            [(each, numpy.dtype(_numpy_name(each))) for each in TUNED[side]]
            for side in ("inputs", "outputs")
        )
        self._fitting_shapes: Dict[str, Any] = {}  # The last of each input.
        runtime, settings = self._runtime, self._settings
        if "networks" in settings:
            runtime, settings = runtime_module("split").Model, dict(settings, runtime=runtime)
        self._model = runtime(os.path.join(HERE, TUNED["model"]), settings)
        self._model.bind(settings)
        self.device = self._model.device
        self.provider = getattr(self._model, "provider", None)
        if TUNED["device"] == "gpu" and self.device != "gpu":
            raise RuntimeError("This model was tuned for the GPU, and would run on the CPU here.")
        self._call = self._model
        if self._settings.get("call_style"):
            self._call = self._model.other_call_styles()[self._settings["call_style"]]
        if TUNED["rows"]:
            self._call = runtime_module("batches").in_batches(self._call, TUNED["rows"])

    def __call__(self, inputs: Arrays) -> Arrays:
        if not isinstance(inputs, dict) or inputs.keys() != self._names:
            names = [each["name"] for each in TUNED["inputs"]]
            raise ValueError(f"Give a dict of arrays with exactly these keys: {names}.")
        results = self._call({t["inner"]: self._fit(inputs, t, kind) for t, kind in self._inputs})
        return {t["name"]: self._asarray(results[t["inner"]], kind) for t, kind in self._outputs}

    def _fit(self, inputs: Arrays, wanted: Dict[str, Any], dtype: Any) -> Any:
        array = self._asarray(inputs[wanted["name"]])
        if array.dtype is dtype and array.shape == self._fitting_shapes.get(wanted["name"]):
            return array
        sizes = wanted["accepts"]
        if sizes is not None and (
            len(sizes) != array.ndim or any(n not in (None, m) for n, m in zip(sizes, array.shape))
        ):
            raise ValueError(
                f"{wanted['name']} has shape {list(array.shape)}, and this model was built for "
                f"{sizes}. For another, run `jetbench tune` with --shape or --batch."
            )
        self._fitting_shapes[wanted["name"]] = array.shape
        fitted = self._asarray(array, dtype)
        if fitted is not array and fitted.dtype.kind in "biu" and (fitted != array).any():
            raise ValueError(f"{wanted['name']} must be {wanted['dtype']}, not {array.dtype}.")
        return fitted


def _numpy_name(tensor: Dict[str, Any]) -> str:
    return "object" if tensor["dtype"] == "string" else str(tensor["dtype"])


def _named(target: Dict[str, Any]) -> str:
    if not target["gpu"]:
        return "no GPU"
    gpu = "{name} with {sms} SMs and {memory_gib} GB".format(**target["gpu"])
    return f"TensorRT {target['tensorrt']} on {gpu}"


def _way_to_rebuild() -> str:
    if TUNED["loader"] != "tensorrt_engine":
        return " Run `jetbench tune` again on this machine."
    words = map(shlex.quote, [sys.executable, os.path.join(HERE, "load.py"), "--rebuild"])
    return f" To build it again:\n    {' '.join(words)}"


def rebuild() -> None:
    if TUNED["loader"] != "tensorrt_engine":
        raise RuntimeError("This folder holds no engine of TensorRT's own.")

    def load_from(engine_file: str) -> Model:
        Model._settings["engine_file"] = engine_file
        try:
            Model._runtime.start_device(Model._settings)
            return Model()
        finally:
            del Model._settings["engine_file"]

    Model.import_runtime()
    runtime_module("rebuilding").rebuild(HERE, TUNED, load_from)


def self_test() -> str:
    """What is wrong, or an empty string."""
    model = load()
    read = runtime_module("samples").read_samples
    inputs, expected = (read(os.path.join(HERE, f"self-test-{n}.npz")) for n in ("in", "out"))
    limits = TUNED["accuracy"]
    found = runtime_module("accuracy").compare(expected, list(map(model, inputs)), **limits)
    if found.problem or found.error > limits["tolerance"]:
        return f"{found.output} {found.problem or f'is off by {found.error:.3g}'}"
    return ""


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["--rebuild"]):
        sys.exit("usage: load.py [--rebuild]")
    try:
        if sys.argv[1:]:
            rebuild()
        problem = self_test()
    except (ImportError, OSError, RuntimeError, ValueError) as failure:
        problem = str(failure)
    if problem:
        sys.exit(f"{'Rebuilding' if sys.argv[1:] else 'Self-test'} failed: {problem}")
    print(f"Self-test passed: {TUNED['candidate']} on the {TUNED['device'].upper()}.")
