"""Where the runtimes that `tune` can replace load and call a model, from TensorFlow 1.15 on."""

from typing import Any, Dict, List, Sequence

from .patching import Target, argument

_KERAS_PACKAGES = ("tensorflow.python.keras", "keras", "keras.src", "tf_keras.src")
_KERAS_MODEL_MODULES = ("engine.training", "engine.training_v1", "models.model")
_EAGER = "tensorflow.python.eager"


def _in_keras(*modules: str) -> List[str]:
    return [f"{package}.{module}" for package in _KERAS_PACKAGES for module in modules]


def keras_method(*names: str) -> Target:
    return Target(_in_keras(*_KERAS_MODEL_MODULES), [f"Model.{name}" for name in names])


def lite_method(*names: str) -> Target:
    packages = ("tensorflow.lite.python", "tflite_runtime", "ai_edge_litert")
    return Target([f"{each}.interpreter" for each in packages], names)


def onnx_method(*names: str) -> Target:
    modules = ["onnxruntime.capi.onnxruntime_inference_collection", "onnxruntime.capi.session"]
    return Target(modules, [f"InferenceSession.{name}" for name in names])


KERAS_LOAD = Target(
    _in_keras("saving.save", "saving.legacy.save", "saving.saving_api", "engine.saving"),
    ["load_model"],
)
SAVED_MODEL_LOAD = Target(["tensorflow.python.saved_model.load"], ["load"])
SESSION_LOAD = Target(["tensorflow.python.saved_model.loader_impl"], ["load"])
GRAPH_IMPORT = Target(["tensorflow.python.framework.importer"], ["import_graph_def"])
SESSION_RUN = Target(["tensorflow.python.client.session"], ["BaseSession.run"])
FUNCTION_CALL = Target(
    [f"{_EAGER}.def_function", f"{_EAGER}.polymorphic_function.polymorphic_function"],
    ["Function.__call__"],
)
CONCRETE_CALL = Target(
    [
        f"{_EAGER}.function",
        f"{_EAGER}.polymorphic_function.monomorphic_function",
        f"{_EAGER}.polymorphic_function.concrete_function",
    ],
    ["ConcreteFunction.__call__"],
)


def import_prefix(args: Sequence[Any], kwargs: Dict[str, Any]) -> str:
    """What this call of import_graph_def puts before the name of each node."""
    scope = argument(args, kwargs, 3, "name")
    return "import/" if scope is None else scope and f"{scope}/"
