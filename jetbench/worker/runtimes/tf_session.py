"""A SavedModel in a TensorFlow 1 session, which also runs some that the newer loader rejects."""

from typing import Any, Dict, List, Tuple

import tensorflow as tf

from .base import Arrays, BadInput, Settings, choose_signature
from .tf_base import TensorFlowModel, spec_of

v1 = tf.compat.v1


class SessionModel(TensorFlowModel):
    """Subclasses fill the session's graph and name its ends in `fill`."""

    feeds: Dict[str, Any]
    fetches: Dict[str, Any]

    @classmethod
    def create_context(cls, settings: Settings) -> None:
        cls._new_session(settings).close()

    @classmethod
    def _new_session(cls, settings: Settings) -> Any:
        config = v1.ConfigProto(allow_soft_placement=True)
        config.intra_op_parallelism_threads = settings.get("threads") or 0
        rewrites = config.graph_options.rewrite_options
        if settings.get("mixed_precision"):
            rewrites.auto_mixed_precision = rewrites.ON
        if settings.get("already_optimised"):
            rewrites.disable_meta_optimizer = True
        if cls.device == "cpu":
            config.device_count["GPU"] = 0
        return v1.Session(graph=tf.Graph(), config=config)

    def __init__(self, path: str, settings: Settings) -> None:
        self.session = self._new_session(settings)
        with self.session.graph.as_default():
            self.fill(path, settings)
        self.inputs = [spec_of(name, t.dtype, t.shape) for name, t in sorted(self.feeds.items())]
        self.outputs = [spec_of(name, t.dtype, t.shape) for name, t in self.fetches.items()]

    def fill(self, path: str, settings: Settings) -> None:
        raise NotImplementedError

    def graph_and_ends(self) -> Tuple[Any, List[str]]:
        return self.session.graph.as_graph_def(), [each.name for each in self.fetches.values()]

    def __call__(self, feed: Arrays, **run_options: Any) -> Arrays:
        tensors = {self.feeds[name]: array for name, array in feed.items()}
        return self.session.run(self.fetches, tensors, **run_options)


class Model(SessionModel):
    def fill(self, path: str, settings: Settings) -> None:
        meta_graph = v1.saved_model.load(self.session, settings.get("tags") or ["serve"], path)
        signatures = meta_graph.signature_def
        self.signature_names = [name for name in signatures if not name.startswith("__")]
        signature = signatures[choose_signature(list(signatures), settings.get("signature"))]
        self.feeds = self._tensors(signature.inputs)
        self.fetches = self._tensors(signature.outputs)

    def _tensors(self, infos: Any) -> Dict[str, Any]:
        composite = [name for name, info in infos.items() if not info.name]
        if composite:
            raise BadInput(f"{composite[0]} is sparse or ragged, which a session cannot pass.")
        graph = self.session.graph
        return {name: graph.get_tensor_by_name(info.name) for name, info in sorted(infos.items())}
