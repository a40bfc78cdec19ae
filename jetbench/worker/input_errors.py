"""Tells a call that failed for its inputs from one that failed for another reason."""

import contextlib
import re
from typing import Any, Dict, Iterator, List

from .runtimes.base import BadInput, BaseModel

# TensorFlow raises these as InvalidArgumentError too, though the inputs are right.
_NOT_ABOUT_INPUTS = re.compile("OpKernel|Cannot assign a device|NodeDef")
_FRAME = re.compile(r'^( *)(?:File ".*|\S+\.py:\d+ .*)\n(?:\1 +\S.*\n)?', re.MULTILINE)
_INTERNAL_NAME = re.compile(r" __inference_\w+\[.*?\](?= on )|\{\{function_node \w+\}\}")
_CONTEXT = re.compile(r"<stack|\[|Detected at|Graph execution|Node: |\d+ root error|in user code")


@contextlib.contextmanager
def explained_input_errors(model: BaseModel, inputs: List[Dict[str, Any]]) -> Iterator[None]:
    """Only inputs whose shape or meaning the signature leaves open can be the wrong ones."""
    try:
        yield
    except BadInput:
        raise
    except model.input_errors as error:
        open_to_doubt = any(
            None in (each["declared"] or [None]) or not each["dtype"].startswith("float")
            for each in inputs
        )
        if not open_to_doubt or _NOT_ABOUT_INPUTS.search(str(error)):
            raise
        given = ", ".join(f"{each['name']}: {each['dtype']}{each['shape']}" for each in inputs)
        raise BadInput(
            f"The model rejected the inputs {given}. It said: {gist(str(error))}\n"
            "Give the right shape with --shape, or real inputs with --input."
        ) from error


def gist(message: str) -> str:
    """TensorFlow buries the reason between stack frames and node names."""
    after_frames = _FRAME.split(_INTERNAL_NAME.sub("", f"{message}\n"))[-1]
    lines = (line.strip() for line in after_frames.splitlines())
    return next((line for line in lines if line and not _CONTEXT.match(line)), message)[:400]
