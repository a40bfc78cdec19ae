"""Recognises model files, and the usual ways in which they arrive broken, without TensorFlow."""

from jetbench.models.model_file import ModelFile
from jetbench.models.recognition import recognise

__all__ = ["ModelFile", "recognise"]
