"""Times one model in one process: start-up, calls if `calls` has a plan, then any orders."""

import importlib
from typing import Any, Dict, List

from ..calls import Call, time_calls, warm_up
from ..channel import Channel
from ..input_errors import explained_input_errors
from ..memory import peak_rss_mib
from ..orders import follow_orders
from ..protobuf_time import ProtobufTime
from ..runtimes.base import Arrays
from ..startup import load_model


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    protobuf = ProtobufTime()
    model = load_model(arguments["model"], channel, protobuf)
    with channel.phase("inputs"):
        # Imported only now, so that numpy's import is counted with the runtime's.
        feeds = importlib.import_module("..feeds", __package__)
        usual = getattr(model, "usual_inputs", None)
        try:
            cycle, facts, _ = feeds.build_feeds(
                model.inputs, {**arguments["inputs"], "most": 1}, channel.ask, usual
            )
        except feeds.shapes.FixedBatch:
            channel.report(batch_is_fixed=True)
            raise
    channel.report(input_keys=getattr(model, "input_keys", None), **facts)
    with explained_input_errors(model, facts["inputs"]):
        with protobuf.sampling(), channel.phase("first_call"):
            model(cycle[0])
        peak_mib = peak_rss_mib()
        channel.report(peak_rss_mib=peak_mib, protobuf_s=protobuf.seconds)
        if arguments.get("waits_when_ready"):
            channel.wait()
        if arguments["calls"]:
            spare_mib = 0.0
            if "samples" in facts:  # Only now, so that the peak so far is free of them.
                with channel.phase("more_inputs"):
                    del cycle
                    built = feeds.build_feeds(model.inputs, arguments["inputs"], channel.ask, usual)
                    cycle, spare_mib = built.cycle, built.spare_mib()
                    channel.report(samples=built.facts["samples"], spare_inputs_mib=spare_mib)
            with channel.phase("warm_up"):
                channel.report(warm_up_ms=warm_up(model, cycle))
            with channel.phase("calls"):
                calls = time_calls(model, cycle, arguments["calls"])
            peak_mib = max(peak_mib, peak_rss_mib() - spare_mib)
            channel.report(calls=_without(spare_mib, calls), peak_rss_mib=peak_mib)
    if arguments.get("takes_orders"):
        with channel.phase("orders"):
            tallies = follow_orders(model, cycle, channel)
        channel.report(tallies={name: _without(spare_mib, each) for name, each in tallies.items()})
    if arguments.get("answers"):
        with channel.phase("answers"):
            answers = importlib.import_module("..answers", __package__)
            request = {**arguments["inputs"], "most": answers.SAMPLES}
            checked = feeds.build_feeds(model.inputs, request, channel.ask, usual).cycle
            channel.report(answers=answers.keep_answers(model, checked, arguments["answers"]))
    if arguments.get("accuracy"):
        with channel.phase("accuracy"):
            check = importlib.import_module("..accuracy_check", __package__)
            channel.report(accuracy=check.check_accuracy(model, arguments["accuracy"]))
    if arguments["calls"] and arguments["other_styles"] and hasattr(model, "other_call_styles"):
        _time_styles(model.other_call_styles(), cycle, arguments["other_styles"], channel)


def _without(spare_mib: float, calls: Dict[str, Any]) -> Dict[str, Any]:
    return {**calls, "rss_mib": [(moment, mib - spare_mib) for moment, mib in calls["rss_mib"]]}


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
