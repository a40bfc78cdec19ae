"""Times the calls of models, and says of each which model it was, and with which inputs."""

import os
import re
import sys
from typing import Any, Callable, List, Optional

from ..hooks import targets
from ..hooks.keras_rank import with_rank
from ..hooks.patching import Importer, Target, argument, replace
from ..hooks.tags import Tags
from .loads import loaded, session_names, subject_at, tagged
from .saved_inputs import Inputs, keeping
from .spans import Call, Hook, Subject, thread, timed, traced

Naming = Callable[[Call], Optional[Subject]]

_NUMBERING = re.compile(r"_\d+$")  # Keras numbers each new model, also one built for each frame.
_NO_MODEL = re.compile(r"p(re|ost)_?proc|decode|resize|normali[sz]|nms|suppress|augment|draw", re.I)
_TUNED_PACKAGE = "_tuned_runtime_"

_named: Tags[Subject] = Tags()


def _once_for_each(style: str, name_of: Callable[[Any], str]) -> Naming:
    """`name_of` names a model that no file gave, or gives "" for what is no model."""

    def subject(call: Call) -> Optional[Subject]:
        model = call.args[0]
        known = loaded.of(model) or _named.of(model)
        if known is None:
            known = Subject(name_of(model))
            _named.put(model, known)
        name, path, own_style, signature, _ = known
        return Subject(name, path, own_style or style, signature) if name else None

    return subject


def _keras_name(model: Any) -> str:
    return _NUMBERING.sub("", model.name)


def _keras_call(call: Call) -> Optional[Subject]:
    """A call on placeholders only builds a graph."""
    first = next(iter(_leaves(call.result)), None)
    is_symbolic = type(first).__name__ in ("KerasTensor", "SymbolicTensor") or (
        type(first).__name__ == "Tensor" and not hasattr(first, "numpy")
    )
    return None if is_symbolic else _direct_call(call)


_direct_call = _once_for_each("direct call", _keras_name)


def _function_name(function: Any) -> str:
    name = str(getattr(function, "__name__", None) or getattr(function, "name", "function"))
    return "" if _NO_MODEL.search(name) else name


_plain_function = _once_for_each("tf.function", _function_name)


def _function_call(call: Call) -> Optional[Subject]:
    """A function that traced a model is known by that model."""
    function, inner = call.args[0], thread.state.inner_model
    if inner is not None and loaded.of(function) is None:
        known = loaded.of(inner) or (hasattr(inner, "layers") and Subject(_keras_name(inner)))
        if known:
            loaded.put(function, known._replace(style=""))
    return _plain_function(call)


def _torch_name(module: Any) -> str:
    """Transforms and bare activations are modules too."""
    home = type(module).__module__
    is_plain = home.startswith("torch.nn.") and next(module.parameters(), None) is None
    return "" if is_plain or ".transforms" in home else type(module).__name__


def _session_run(call: Call) -> Optional[Subject]:
    """Running an initialiser is not calling the model."""
    graph = call.args[0].graph
    fetches = [getattr(each, "name", each) for each in _leaves(argument(*call[:2], 1, "fetches"))]
    if all(each is None for each in _leaves(call.result)):
        return None
    known = loaded.of(graph) or Subject("TF1 graph")
    outputs = tuple(map(session_names.of(graph) or str, fetches))
    return Subject(known.name, known.path, "Session.run", "", outputs)


def _lite_signature(call: Call) -> Subject:
    known = loaded.of(call.args[0]._interpreter) or Subject("TFLite model")
    return known._replace(style="TFLite")


def _leaves(value: Any) -> List[Any]:
    """In TensorFlow's order, which sorts a dict by its keys."""
    if isinstance(value, dict):
        return _leaves([value[key] for key in sorted(value, key=str)])
    is_nest = isinstance(value, (list, tuple))
    return [leaf for each in value for leaf in _leaves(each)] if is_nest else [value]


def _keras_inputs(call: Call) -> Inputs:
    model, given = call.args[0], argument(*call[:2], 1, "x", "inputs")
    tensors = getattr(model, "inputs", None)
    if not tensors:
        return {f"input_{n}": each for n, each in enumerate(_leaves(given))}
    names = getattr(model, "input_names", None) or [each.name for each in tensors]
    is_by_name = isinstance(given, dict) and set(given) == set(names)
    values = [given[name] for name in names] if is_by_name else _leaves(given)
    return {
        name: with_rank(value, len(tensor.shape))
        for name, value, tensor in zip(names, values, tensors)
        if hasattr(value, "shape")
    }


def _function_inputs(call: Call) -> Inputs:
    function, given = call.args[0], _leaves(call.args[1:])
    names = getattr(function, "_arg_keywords", None) or [f"input_{n}" for n in range(len(given))]
    return {**dict(zip(names, given)), **call.kwargs}


def _session_inputs(call: Call) -> Inputs:
    name_in_the_file = session_names.of(call.args[0].graph) or str
    feed = argument(*call[:2], 2, "feed_dict") or {}
    return {name_in_the_file(getattr(key, "name", key)): value for key, value in feed.items()}


def _lite_inputs(call: Call) -> Inputs:
    interpreter = call.args[0]
    names = {each["index"]: each["name"] for each in interpreter.get_input_details()}
    for signature in getattr(interpreter, "_get_full_signature_list", dict)().values():
        names.update((i, name) for name, i in signature["inputs"].items() if i in names)
    return {name: interpreter.get_tensor(index) for index, name in names.items()}


def _tuned_folder(_: Any) -> None:
    """However a folder's load.py was imported, it is on the stack when it imports its runtime."""
    frame: Any = sys._getframe()
    while frame and "TUNED" not in frame.f_globals:
        frame = frame.f_back
    model_class = frame and frame.f_globals["Model"]
    if model_class and not hasattr(model_class.__call__, "__wrapped__"):
        subject = subject_at(os.path.dirname(frame.f_globals["__file__"]), "tuned folder")
        calling = subject._replace(style="tuned folder")
        for name, hook in (
            ("__init__", Hook("load", lambda call: tagged(call.args[0], subject))),
            ("__call__", Hook("model", lambda _: calling)),
        ):
            replace(model_class, name, getattr(model_class, name), timed(hook))


def install(importer: Importer, saves_inputs: bool) -> None:
    def named(style: str, name: str) -> Naming:
        return _once_for_each(style, lambda _: name)

    def hook(subject: Naming, inputs: Optional[Callable[[Call], Inputs]] = None) -> Hook:
        return Hook("model", subject, after=keeping(inputs) if inputs and saves_inputs else None)

    function = hook(_function_call, _function_inputs)._replace(is_graph_call=True)
    executing = ["execute", "execute_v2", "execute_async", "execute_async_v2", "execute_async_v3"]
    detectors = ["CascadeClassifier.detectMultiScale", "FaceDetectorYN.detect"]
    importer.wrap(targets.keras_method("__call__"), timed(hook(_keras_call, _keras_inputs)))
    for method in ("predict", "predict_on_batch", "fit", "train_on_batch"):
        subject = _once_for_each(method, _keras_name)
        importer.wrap(targets.keras_method(method), timed(hook(subject, _keras_inputs)))
    for target, each in (
        (targets.FUNCTION_CALL, function),
        (targets.CONCRETE_CALL, function),
        (targets.SESSION_RUN, hook(_session_run, _session_inputs)),
        (
            targets.lite_method("Interpreter.invoke"),
            hook(named("TFLite", "TFLite model"), _lite_inputs),
        ),
        (
            targets.lite_method("SignatureRunner.__call__"),
            hook(_lite_signature, lambda call: call.kwargs),
        ),
        (
            targets.onnx_method("run"),
            hook(named("ONNX Runtime", "ONNX model"), lambda c: argument(*c[:2], 2, "input_feed")),
        ),
        (targets.onnx_method("run_with_iobinding"), hook(named("ONNX Runtime", "ONNX model"))),
        (
            Target(["torch.nn.modules.module"], ["Module.__call__"]),
            hook(_once_for_each("PyTorch", _torch_name)),
        ),
        (
            Target(["tensorrt"], [f"IExecutionContext.{name}" for name in executing]),
            hook(named("TensorRT", "TensorRT engine")),
        ),
        (
            Target(["cv2"], ["dnn_Net.forward", "dnn_DetectionModel.detect", *detectors]),
            hook(_once_for_each("OpenCV", lambda model: type(model).__name__)),
        ),
        (
            Target(["mediapipe.python.solution_base"], ["SolutionBase.process"]),
            hook(_once_for_each("MediaPipe", lambda model: type(model).__name__)),
        ),
    ):
        importer.wrap(target, timed(each))
    graphs = Target(["tensorflow.python.framework.func_graph"], ["func_graph_from_py_func"])
    importer.wrap(graphs, traced)
    importer.after_any_import(_TUNED_PACKAGE, _tuned_folder)
