"""Whether B gives A's answers, by the measure that `tune` holds its candidates to."""

from jetbench.compat import Json
from jetbench.measure.bench import Bench
from jetbench.measure.measurement import Measurement
from jetbench.record.types.details import Answers
from jetbench.tune.accuracy import TOLERANCES
from jetbench.tune.options import TuneOptions

_SAME, _CLOSE = TOLERANCES["full"], TOLERANCES["int8"]


def answers_of(a: Measurement, b: Measurement, bench: Bench) -> Answers:
    """Of two that have kept their answers."""
    for side in (a, b):
        if "path" not in side.answers:
            why = side.answers.get("error", "it could not be called")
            return _unknown(f"{side.title} gave none ({why})")
    inputs = list(zip(a.answers["inputs"], b.answers["inputs"]))
    if any(ours != theirs for ours, theirs in inputs):
        return _unknown("the two take inputs of another shape, type or range")
    request = {
        "paths": [a.answers["path"], b.answers["path"]],
        "count": len(inputs),
        "tolerance": _SAME,
        "score_threshold": TuneOptions().score_threshold,
    }
    trial = bench.run("comparing the answers", "compare_answers", request)
    return _unknown(trial.error) if trial.error else _judged(trial.reports, len(inputs))


def _unknown(why: str) -> Answers:
    return Answers(verdict="unknown", evidence=f"The answers could not be compared: {why}.")


def _judged(found: Json, count: int) -> Answers:
    errors = dict(zip("AB", found["errors_of_repeats"]))
    if errors["A"] is None:
        return _unknown("A's outputs have NaN, or change their shape")
    if errors["A"] > _SAME:
        return _unknown("A answers one input differently each time")
    if found["problem"]:
        return Answers(
            verdict="different", evidence=f"Its output {found['output']} {found['problem']}."
        )
    error = found["error"]
    if error <= _SAME:
        if found["proves_nothing"]:
            return _unknown(f"{found['proves_nothing']}; give real ones with --input")
        return Answers(verdict="same", evidence=f"They agree on {count} inputs.", error=error)
    off = f"On {count} inputs, {found['output']} is off by {error:.2g} of its range"
    if found["steady_error"] <= _CLOSE:
        return Answers(verdict="close", evidence=f"{off}, as FP16 or INT8 may be.", error=error)
    return Answers(verdict="different", evidence=f"{off}.", error=error)
