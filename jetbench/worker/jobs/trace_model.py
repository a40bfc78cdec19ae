"""Finds where each op ran and what it cost. Each runtime has its module in tracing/."""

import importlib
from typing import Any, Dict

from ..channel import Channel
from ..feeds import build_feeds
from ..protobuf_time import ProtobufTime
from ..startup import load_model


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    request = arguments["model"]
    if request["runtime"] == "tf_signature":
        request = {**request, "runtime": "tf_session"}
    model = load_model(request, channel, ProtobufTime())
    tracer: Any = importlib.import_module(f"..tracing.{request['tracer']}", __package__)
    channel.report(graph=tracer.graph_facts(model, request))
    wanted, usual = {**arguments["inputs"], "most": 1}, getattr(model, "usual_inputs", None)
    feed = build_feeds(model.inputs, wanted, channel.ask, usual).cycle[0]
    with channel.phase("trace"):
        channel.report(trace=tracer.trace(model, feed, request, arguments["scratch"]))
