"""Times one model in one process: start-up, then calls if `calls` has a plan."""

import contextlib
import importlib
import re
from typing import Any, Dict, Iterator, List

from ..calls import Call, time_calls, warm_up
from ..channel import Channel
from ..memory import peak_rss_mib
from ..protobuf_time import ProtobufTime
from ..runtimes.base import Arrays, BadInput, BaseModel
from ..startup import load_model

# TensorFlow raises these as InvalidArgumentError too, though no input is to blame.
_NOT_ABOUT_INPUTS = re.compile("OpKernel|Cannot assign a device|NodeDef")


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    protobuf = ProtobufTime()
    model = load_model(arguments["model"], channel, protobuf)
    with channel.phase("inputs"):
        # Imported only now, so that numpy's import is counted with the runtime's.
        feeds = importlib.import_module("..feeds", __package__)
        try:
            cycle, facts = feeds.build_feeds(model.inputs, arguments["inputs"])
        except feeds.shapes.FixedBatch:
            channel.report(batch_is_fixed=True)
            raise
    channel.report(**facts)
    with _blaming_inputs(model, facts["inputs"]):
        with protobuf.sampling(), channel.phase("first_call"):
            model(cycle[0])
        channel.report(peak_rss_mib=peak_rss_mib(), protobuf_s=protobuf.seconds)
        if not arguments["calls"]:
            return
        with channel.phase("warm_up"):
            channel.report(warm_up_ms=warm_up(model, cycle))
        with channel.phase("calls"):
            calls = time_calls(model, cycle, arguments["calls"])
    channel.report(calls=calls, peak_rss_mib=peak_rss_mib())
    if arguments["other_styles"] and hasattr(model, "other_call_styles"):
        _time_styles(model.other_call_styles(), cycle, arguments["other_styles"], channel)


def _time_styles(
    styles: Dict[str, Call], feeds: List[Arrays], plan: Dict[str, Any], channel: Channel
) -> None:
    timed: Dict[str, Any] = {}
    for name, call in styles.items():
        try:
            with channel.phase(name):
                for _ in range(plan["warm_up_calls"]):
                    call(feeds[0])
                timed[name] = time_calls(call, feeds, plan)
        except Exception as error:  # One way of calling may fail where the others work.
            timed[name] = {"error": f"{type(error).__name__}: {error}"}
        channel.report(styles=timed)


@contextlib.contextmanager
def _blaming_inputs(model: BaseModel, inputs: List[Dict[str, Any]]) -> Iterator[None]:
    """Only inputs whose shape or meaning the signature leaves open can be the wrong ones."""
    try:
        yield
    except model.input_errors as error:
        open_to_doubt = any(
            None in (each["declared"] or [None]) or not each["dtype"].startswith("float")
            for each in inputs
        )
        if not open_to_doubt or _NOT_ABOUT_INPUTS.search(str(error)):
            raise
        given = ", ".join(f"{each['name']}: {each['dtype']}{each['shape']}" for each in inputs)
        raise BadInput(
            f"The model rejected the inputs {given}. It said: {_gist(str(error))}\n"
            "Give the right shape with --shape, or real inputs with --input."
        ) from error


def _gist(message: str) -> str:
    """TensorFlow buries the reason between stack frames and node names."""
    noise = re.compile(r"\s|File |\[|Detected at|Graph execution|Node: |Function call|in user code")
    lines = [line for line in message.strip().splitlines() if line and not noise.match(line)]
    indented = [line.strip() for line in message.splitlines() if re.search(r"Error: \w", line)]
    return (indented[-1:] or lines or [message.strip()])[0][:400]
