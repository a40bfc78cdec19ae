"""Times the loading of models, and remembers which object came from which file."""

import os
import sys
from typing import Any, Callable

from ..hooks import targets
from ..hooks.patching import Importer, Target, argument
from ..hooks.source_file import file_of_size
from ..hooks.tags import Tags
from .spans import Call, Hook, Subject, timed

loaded: Tags[Subject] = Tags()
session_names: Tags[Any] = Tags()  # For a graph: the file's name for each tensor of the program.
_file_sizes: Tags[int] = Tags()  # For a graph: that of the last GraphDef imported into it.


def subject_at(path: Any, otherwise: str) -> Subject:
    path = getattr(path, "filename", None) or path
    if not isinstance(path, (str, os.PathLike)):
        return Subject(otherwise)
    whole = os.path.abspath(path)
    return Subject(os.path.basename(whole), whole)


def tagged(thing: Any, subject: Subject) -> Subject:
    loaded.put(thing, subject)
    return subject


def _returned(otherwise: str, *names: str) -> Callable[[Call], Subject]:
    def subject(call: Call) -> Subject:
        return tagged(call.result, subject_at(argument(*call[:2], 0, *names), otherwise))

    return subject


def _filled(otherwise: str, *names: str) -> Callable[[Call], Subject]:
    def subject(call: Call) -> Subject:
        content = argument(*call[:2], 1, *names)
        content = content or call.kwargs.get("model_content")
        content = file_of_size(len(content)) if isinstance(content, bytes) else content
        return tagged(call.args[0], subject_at(content, otherwise))

    return subject


def _weights(call: Call) -> Subject:
    """They are no file that `tune` could take, and the model is no longer the one in its file."""
    name = subject_at(argument(*call[:2], 1, "filepath"), "Keras model").name
    return tagged(call.args[0], Subject(name))


def _saved_model(call: Call) -> Subject:
    subject = subject_at(argument(*call[:2], 0, "export_dir"), "SavedModel")
    if "_lazy_original" in vars(call.result):  # A stand-in, which looking into would load.
        return subject
    for function in filter(callable, vars(call.result).values()):
        loaded.put(function, subject)
    for name, function in getattr(call.result, "signatures", {}).items():
        loaded.put(function, subject._replace(style="signature", signature=name))
    return subject


def _session(call: Call) -> Subject:
    graph = argument(*call[:2], 0, "sess").graph
    signatures = call.result.signature_def.values()
    names = {info.name: name for each in signatures for name, info in each.inputs.items()}
    session_names.put(graph, lambda tensor: names.get(tensor, tensor))
    return tagged(graph, subject_at(argument(*call[:2], 2, "export_dir"), "SavedModel"))


def _default_graph() -> Any:
    return sys.modules["tensorflow.python.framework.ops"].get_default_graph()


def _noting_the_size(function: Any) -> Any:
    """The import adds to an older graph the attributes that it lacks."""

    def importing(*args: Any, **kwargs: Any) -> Any:
        graph_def = argument(args, kwargs, 0, "graph_def")
        if hasattr(graph_def, "ByteSize"):
            _file_sizes.put(_default_graph(), graph_def.ByteSize())
        return function(*args, **kwargs)

    return importing


def _frozen_graph(call: Call) -> Subject:
    graph = _default_graph()
    prefix = targets.import_prefix(call.args, call.kwargs)

    def name_in_the_file(tensor: str) -> str:
        name = tensor[len(prefix) :] if tensor.startswith(prefix) else tensor
        return name[: -len(":0")] if name.endswith(":0") else name

    session_names.put(graph, name_in_the_file)
    path = file_of_size(_file_sizes.of(graph) or -1)
    return tagged(graph, subject_at(path, "TF1 graph"))


def _engine(call: Call) -> Subject:
    path = file_of_size(memoryview(call.args[1]).nbytes)
    return tagged(call.result, Subject(subject_at(path, "TensorRT engine").name))


def _passed_on(function: Any) -> Any:
    """A TensorRT context has the name of its engine."""

    def creating(engine: Any, *args: Any, **kwargs: Any) -> Any:
        context = function(engine, *args, **kwargs)
        loaded.put(context, loaded.of(engine) or Subject("TensorRT engine"))
        return context

    return creating


def install(importer: Importer) -> None:
    importer.wrap(targets.GRAPH_IMPORT, _noting_the_size)
    networks = ["readNet", *(f"readNetFrom{kind}" for kind in ("ONNX", "Caffe", "Darknet"))]
    for target, subject in (
        (targets.KERAS_LOAD, _returned("Keras model", "filepath")),
        (targets.keras_method("load_weights"), _weights),
        (targets.SAVED_MODEL_LOAD, _saved_model),
        (targets.SESSION_LOAD, _session),
        (targets.GRAPH_IMPORT, _frozen_graph),
        (targets.lite_method("Interpreter.__init__"), _filled("TFLite model", "model_path")),
        (targets.onnx_method("__init__"), _filled("ONNX model", "path_or_bytes")),
        (Target(["torch.serialization", "torch.jit._serialization"], ["load"]), _torch_file),
        (Target(["tensorrt"], ["Runtime.deserialize_cuda_engine"]), _engine),
        (
            Target(["cv2"], [f"dnn.{name}" for name in networks]),
            _returned("OpenCV network", "model"),
        ),
    ):
        importer.wrap(target, timed(Hook("load", subject)))
    importer.wrap(Target(["tensorrt"], ["ICudaEngine.create_execution_context"]), _passed_on)


def _torch_file(call: Call) -> Subject:
    """Only its name: `tune` does not take it."""
    subject = Subject(subject_at(argument(*call[:2], 0, "f"), "PyTorch file").name)
    return tagged(call.result, subject) if callable(call.result) else subject
