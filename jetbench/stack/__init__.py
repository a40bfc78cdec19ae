"""What an interpreter has: its TensorFlow build, protobuf, and the CUDA libraries around it."""

from jetbench.stack.interpreter import find_python
from jetbench.stack.reader import read_stack

__all__ = ["find_python", "read_stack"]
