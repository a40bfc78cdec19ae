"""A SavedModel with TF-TRT engines, which fails rather than run as plain TensorFlow."""

import os
from typing import Optional

from tensorflow.compiler.tf2tensorrt import _pywrap_py_utils as tf_trt

from . import tf_signature

os.environ["TF_TRT_ALLOW_ENGINE_NATIVE_SEGMENT_EXECUTION"] = "0"


class Model(tf_signature.Model):
    @classmethod
    def tensorrt_version(cls) -> Optional[str]:
        if not tf_trt.is_tensorrt_enabled():
            return None
        return ".".join(map(str, tf_trt.get_loaded_tensorrt_version()))
