"""How a watched program loads and calls its models."""

import re

from jetbench.causes import finding
from jetbench.record import Holds, Record, quantity
from jetbench.record.frames import place_text, share
from jetbench.rules.program.costs import cost_text, costing
from jetbench.rules.registry import Outcome, rule
from jetbench.rules.stack.commands import code

_WORTH_SAYING = 0.1  # Of a frame.
_SEVERAL_TIMES_SLOWER = 0.6
_AGAIN_AND_AGAIN = 3
_PREDICTING = re.compile(r"([A-Za-z_][\w.]*)\.predict\(")
_ASSIGNING = re.compile(r"([\w.]+) = (.+)")


def _severity(record: Record, ms: float) -> str:
    return "error" if share(record.details["profile"], ms) >= _SEVERAL_TIMES_SLOWER else "warning"


@rule("predict-in-loop", Holds.PROFILE)
def predict_is_little_of_a_frame(record: Record) -> Outcome:
    """What Keras's predict() does around the model is a small part of a frame."""
    profile = record.details["profile"]
    uses = [use for use in profile["models"] if "overhead_ms_per_frame" in use]
    ms = sum(use["overhead_ms_per_frame"] for use in uses)
    if share(profile, ms) < _WORTH_SAYING:
        return None
    worst = uses[0]
    own_ms = worst["ms_per_call"] * (1 - worst["overhead_ms_per_frame"] / worst["ms_per_frame"])
    named = _PREDICTING.search(worst["code"])
    model, call_time = named.group(1) if named else "model", quantity("_ms", worst["ms_per_call"])
    wrapping = code(
        f"infer = tf.function(lambda x: {model}(x, training=False))",
        "result = tf.nest.map_structure(np.asarray, infer(x))",
    )
    fix = (
        f"Wrap the model once, before the loop, and call that for each frame:\n{wrapping}\n"
        f"{model}.predict_on_batch(x) is a smaller edit, and saves most of it too."
    )
    return costing(
        record,
        "predict-in-loop",
        ms,
        f"At {place_text(worst)}, {worst['style']}() takes {call_time} a call, "
        f"and the model's graph {quantity('_ms', own_ms)} of that. "
        f"The rest costs {cost_text(record, ms)}.",
        fix if worst["style"] == "predict" else None,
        _severity(record, ms),
    )


@rule("model-loaded-in-loop", Holds.PROFILE)
def models_are_loaded_once(record: Record) -> Outcome:
    """No model is loaded again and again."""
    profile = record.details["profile"]
    least = min(_AGAIN_AND_AGAIN, max(2, profile["frames"]))
    loads = [use for use in profile["loads"] if use["calls"] >= least]
    places = {(use["file"], use["line"]) for use in loads}
    lines = [line for line in profile["lines"] if (line["file"], line["line"]) in places]
    # Its line also frees the model of the frame before.
    ms = max(sum(each["ms_per_frame"] for each in kind) for kind in (loads, lines))
    if share(profile, ms) < _WORTH_SAYING:
        return None
    worst = loads[0]
    fix = None
    if _ASSIGNING.fullmatch(worst["code"]) and not worst["code"].endswith(" ..."):
        fix = f"Move this from {worst['file']}:{worst['line']} to before the loop:\n"
        fix += code(worst["code"])
    evidence = (
        f"{worst['model']} was loaded {worst['calls']} times in {profile['frames']} frames, at "
        f"{place_text(worst)}. Loading costs {cost_text(record, ms)}."
    )
    return costing(record, "model-loaded-in-loop", ms, evidence, fix, "error")


@rule("retracing", Holds.PROFILE)
def functions_are_traced_once(record: Record) -> Outcome:
    """No function is traced again and again."""
    profile = record.details["profile"]
    uses = [use for use in profile["models"] if use.get("traces", 0) >= _AGAIN_AND_AGAIN]
    ms = sum(use["tracing_ms_per_frame"] for use in uses)
    if share(profile, ms) < _WORTH_SAYING:
        return None
    worst = uses[0]
    evidence = (
        f"{worst['traces']} of {worst['calls']} calls at {place_text(worst)} built a new graph. "
        f"Tracing alone costs {cost_text(record, ms)}."
    )
    return costing(record, "retracing", ms, evidence, None, _severity(record, ms))


@rule(
    "tuned-model-not-used",
    Holds.PROGRAM | Holds.PROFILE,
    when=lambda r: "used" in r.details.get("program", {}),
)
def tuned_folders_served(record: Record) -> Outcome:
    """With --use, the tuned folder served nine calls in ten or more."""
    lines = []
    for used in record.details["program"]["used"]:
        missed = sum(used["fell_back"].values())
        if not used["replaced"]:
            why = "; ".join(used["passed_over"]) or (
                f"the program did not load {used['original']} in a way that can be replaced"
            )
            lines.append(f"{used['folder']} was not used: {why}.")
        elif not (used["served"] or missed):
            lines.append(
                f"{used['original']} was replaced, but not called in a way that is served."
            )
        elif missed > 0.1 * (missed + used["served"]):
            reason = max(used["fell_back"], key=used["fell_back"].__getitem__)
            lines.append(
                f"{missed} of {missed + used['served']} calls went to the original: {reason}."
            )
    return finding("tuned-model-not-used", "\n".join(lines)) if lines else "its calls were served"
