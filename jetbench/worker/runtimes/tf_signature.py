"""A SavedModel, called through one of its signatures."""

from typing import Any, List, Tuple

import tensorflow as tf

from .base import Arrays, Settings, choose_signature
from .tf_base import TensorFlowModel, graph_and_ends, spec_of, to_host


class Model(TensorFlowModel):
    def __init__(self, path: str, settings: Settings) -> None:
        # The signatures hold their variables only weakly.
        self.loaded = tf.saved_model.load(path, settings.get("tags"))

    def bind(self, settings: Settings) -> None:
        signatures = self.loaded.signatures
        self.signature_names = list(signatures)
        function = signatures[choose_signature(list(signatures), settings.get("signature"))]
        self._function = self._signature = function
        if settings.get("xla"):

            @tf.function(jit_compile=True)
            def compiled(**feed: Any) -> Any:
                return function(**feed)

            self._function = compiled
        self.inputs = [
            spec_of(name, spec.dtype, spec.shape) for name, spec in _input_specs(function).items()
        ]
        self.outputs = [
            spec_of(name, tensor.dtype, tensor.shape)
            for name, tensor in function.structured_outputs.items()
        ]

    def graph_and_ends(self) -> Tuple[Any, List[str]]:
        return graph_and_ends(self._signature)

    def __call__(self, feed: Arrays) -> Arrays:
        results = self._function(**{name: tf.constant(array) for name, array in feed.items()})
        return {name: to_host(tensor) for name, tensor in results.items()}


def _input_specs(function: Any) -> Arrays:
    # Functions imported from TensorFlow 1 have no structured signature in older releases.
    structured = function.structured_input_signature
    if structured and structured[1]:
        return dict(sorted(structured[1].items()))
    return dict(zip(function._arg_keywords, function.inputs))
