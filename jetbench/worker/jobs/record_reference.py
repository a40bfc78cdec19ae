"""Runs the original model on several inputs, and stores what candidates must reproduce."""

import os
from typing import Any, Dict, List

import numpy as np

from ..accuracy_check import users_comparison
from ..channel import Channel
from ..feeds import build_feeds
from ..feeds.generated import varied
from ..input_errors import explained_input_errors
from ..original_facts import original_facts
from ..protobuf_time import ProtobufTime
from ..runtimes.accuracy import compare
from ..runtimes.base import Arrays, BadInput
from ..runtimes.samples import save_samples
from ..startup import load_model

_GENERATED_SAMPLES = 8
_CHECKED_SAMPLES = 16


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    model = load_model(arguments["model"], channel, ProtobufTime())
    limits = arguments["accuracy"]
    if limits["comparison"]:
        users_comparison(limits["comparison"])
    cycle, facts = build_feeds(model.inputs, arguments["inputs"], channel.ask)
    step = -(-len(cycle) // _CHECKED_SAMPLES)
    feeds = cycle[::step]
    # INT8 looks better than it is on the inputs that it was calibrated on.
    calibration = [feed for index, feed in enumerate(cycle) if index % step] or cycle
    if len(feeds) < 2:  # One input cannot show that the outputs depend on it.
        feeds += varied(cycle[0], list(cycle[0]), _GENERATED_SAMPLES - 1)
    with explained_input_errors(model, facts["inputs"]), channel.phase("reference"):
        outputs = [_dense(model(feed)) for feed in feeds]
    for name, samples in (("inputs", feeds), ("expected", outputs), ("calibration", calibration)):
        save_samples(os.path.join(arguments["folder"], f"{name}.npz"), samples)
    itself = compare(outputs, outputs, limits["tolerance"], limits["score_threshold"])
    doubt = f"{itself.output} {itself.problem}" if itself.problem else itself.proves_nothing
    facts.update(outputs=_described(outputs), checked_samples=len(feeds), device=model.device)
    facts["original"] = original_facts(model, arguments["model"]["settings"], feeds[0], outputs[0])
    channel.report(reference={**facts, "doubt": doubt})


def _dense(outputs: Arrays) -> Arrays:
    if not outputs:
        raise BadInput("The model has no outputs, so there is nothing to compare.")
    for name, value in outputs.items():
        if isinstance(value, list):
            raise BadInput(f"The output {name} is sparse or ragged. Export it as dense tensors.")
    return {name: np.asarray(value) for name, value in outputs.items()}


def _described(outputs: List[Arrays]) -> List[Dict[str, Any]]:
    return [
        {
            "name": name,
            "dtype": "string" if array.dtype.kind in "OSU" else array.dtype.name,
            "shape": [
                size if all(each[name].shape[axis] == size for each in outputs) else None
                for axis, size in enumerate(array.shape)
            ],
        }
        for name, array in sorted(outputs[0].items())
    ]
