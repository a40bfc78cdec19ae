"""Serves a TensorFlow 1 session's run(). The graph is still loaded: the program looks into it."""

import sys
from typing import Any, Callable, Dict, NamedTuple

from ..hooks import targets
from ..hooks.patching import Function, Importer, argument
from ..hooks.source_file import file_of_size
from ..hooks.tags import Tags
from .replacement import CannotServe, Replacement
from .stand_in import tensorflow


class _Ends(NamedTuple):
    """The folder's name for each tensor of the graph."""

    inputs: Dict[str, str]
    outputs: Dict[str, str]
    has_variables: bool


def _eagerly() -> Any:
    """The folder's runtime may be TensorFlow 2, and the program in the midst of its graph."""
    return sys.modules["tensorflow.python.eager.context"].eager_mode()


def install_for_frozen_graph(importer: Importer, replacement: Replacement) -> None:
    graphs: Tags[_Ends] = Tags()
    [size] = replacement.original["file_sizes"].values()

    def is_original(graph_def: Any) -> bool:
        has_its_size = hasattr(graph_def, "ByteSize") and graph_def.ByteSize() == size
        path = file_of_size(size) if has_its_size else None
        if path is None:
            return False
        with open(path, "rb") as file:
            content = file.read()
        with _eagerly():
            return type(graph_def).FromString(content) == graph_def and replacement.takes_over(path)

    def wrap(import_graph_def: Function) -> Function:
        def importing(*args: Any, **kwargs: Any) -> Any:
            graph = tensorflow().compat.v1.get_default_graph()
            is_first = not graph.get_operations()
            is_plain = is_first and not argument(args, kwargs, 1, "input_map")
            # Before the import, which adds to an older graph the attributes that it lacks.
            is_replaced = is_plain and is_original(argument(args, kwargs, 0, "graph_def"))
            result = import_graph_def(*args, **kwargs)
            if is_replaced:
                prefix = targets.import_prefix(args, kwargs)
                inputs, outputs = (
                    {prefix + n + ":0" * (":" not in n): n for n in _names(replacement, side)}
                    for side in ("inputs", "outputs")
                )
                graphs.put(graph, _Ends(inputs, outputs, has_variables=False))
            return result

        return importing

    importer.wrap(targets.GRAPH_IMPORT, wrap)
    importer.wrap(targets.SESSION_RUN, _serving(replacement, graphs))


def _names(replacement: Replacement, side: str) -> Any:
    return [each["name"] for each in replacement.original[side]]


def install_for_saved_model(importer: Importer, replacement: Replacement) -> None:
    graphs: Tags[_Ends] = Tags()

    def wrap(load: Function) -> Function:
        def loading(*args: Any, **kwargs: Any) -> Any:
            meta_graph = load(*args, **kwargs)
            signature = meta_graph.signature_def.get(replacement.original["signature"])
            with _eagerly():
                if signature and replacement.takes_over(argument(args, kwargs, 2, "export_dir")):
                    inputs, outputs = (
                        {info.name: name for name, info in side.items()}
                        for side in (signature.inputs, signature.outputs)
                    )
                    graph = argument(args, kwargs, 0, "sess").graph
                    graphs.put(graph, _Ends(inputs, outputs, has_variables=True))
            return meta_graph

        return loading

    importer.wrap(targets.SESSION_LOAD, wrap)
    importer.wrap(targets.SESSION_RUN, _serving(replacement, graphs))


def _serving(replacement: Replacement, graphs: Tags[_Ends]) -> Callable[[Function], Function]:
    changed: Tags[bool] = Tags()

    def served(session: Any, ends: _Ends, args: Any, kwargs: Any) -> Any:
        nest, fetches = tensorflow().nest, argument(args, kwargs, 0, "fetches")
        wanted = [getattr(each, "name", each) for each in nest.flatten(fetches)]
        feed = argument(args, kwargs, 1, "feed_dict") or {}
        fed = {getattr(key, "name", key): value for key, value in feed.items()}
        if ends.has_variables and not set(fed) >= set(ends.inputs):
            changed.put(session, True)
        if changed.of(session):
            raise CannotServe("the session ran something that may have changed its variables")
        for name in [*(n for n in wanted if n not in ends.outputs), *set(fed) - set(ends.inputs)]:
            raise CannotServe(f"{name} is not among the folder's inputs and outputs")
        if argument(args, kwargs, 2, "options"):
            raise CannotServe("run() was given options")
        as_array = sys.modules["numpy"].asarray
        with _eagerly():
            outputs = replacement({ends.inputs[name]: as_array(fed[name]) for name in fed})
        return nest.pack_sequence_as(fetches, [outputs[ends.outputs[name]][()] for name in wanted])

    def wrap(run: Function) -> Function:
        def running(session: Any, *args: Any, **kwargs: Any) -> Any:
            ends = graphs.of(session.graph)
            if ends is None:
                return run(session, *args, **kwargs)
            return replacement.answer(
                lambda: served(session, ends, args, kwargs), lambda: run(session, *args, **kwargs)
            )

        return running

    return wrap
