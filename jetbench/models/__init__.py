"""Recognises model files, and the usual ways in which they arrive broken, without TensorFlow."""

from jetbench.models.model_file import Format, ModelFile

__all__ = ["Format", "ModelFile"]
