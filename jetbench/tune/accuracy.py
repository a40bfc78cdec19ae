"""How close a candidate must come to the original. worker/runtimes/accuracy.py measures it."""

import math
from typing import Optional, cast

from jetbench.compat import Json
from jetbench.record import kind_of
from jetbench.record.types.result import Accuracy, TaskScore
from jetbench.tune.job import Job
from jetbench.tune.options import TuneOptions

# As shares of an output's variation between inputs. Another thread count alone can cost 0.001.
TOLERANCES = {"full": 0.005, "half": 0.02, "int8": 0.05}
_NEAR_MISS_FACTOR = 2
_WORSE_AT_ANOTHER_SIZE = 3  # There are few such inputs, so their errors scatter more.
_BROKEN = 0.5  # An output so far off is wrong, even if its top class is right.
_ENOUGH_FOR_AGREEMENT = 100
_ROUNDING = 1e-9
FAILS_AT_ANOTHER_SIZE = "Rejected. It fails at another input size, which the original takes."
_FIRST_WITH_TF32 = [8, 0]  # From here on, a GPU rounds float32 products as FP16 does.


def accuracy_limits(job: Job, precision: str) -> Json:
    options, gpu = job.options, job.installed.gpu
    if precision == "full" and gpu and gpu["capability"] >= _FIRST_WITH_TF32:
        precision = "half"
    return {
        "tolerance": TOLERANCES[precision] if options.tolerance is None else options.tolerance,
        "score_threshold": options.score_threshold,
        "comparison": options.comparison,
        "min_score": options.min_score,
    }


def score_of_the_original(task: Json) -> TaskScore:
    facts = {"metric": task["metric"], "loss": 0.0, "unscored_error": 0.0, "unscored_output": None}
    return cast(TaskScore, {**task["original"], **facts})


def objection(accuracy: Accuracy, precision: str, options: TuneOptions) -> Optional[str]:
    """Why the candidate is rejected, if it is."""
    if accuracy["problem"]:
        subject = "It" if "your comparison" in accuracy["problem"] else accuracy["output"]
        return f"Rejected. {subject} {accuracy['problem']}."
    error, resized_error = accuracy["error"] or 0, accuracy.get("resized_error", 0)
    most_resized_error = _WORSE_AT_ANOTHER_SIZE * max(error, accuracy["tolerance"])
    if resized_error is None or resized_error > most_resized_error:
        return FAILS_AT_ANOTHER_SIZE
    if options.comparison:
        return None
    task = accuracy.get("task")
    is_telling = bool(task and _is_telling(task, options))
    if task and is_telling and task["loss"] > options.max_loss + _ROUNDING:
        return _lost_too_much(task, options)
    # Full precision has no cause to differ, and a tolerance that the user gave stands.
    if task and is_telling and precision != "full" and options.tolerance is None:
        if task["metric"] == "agreement_pct" and error > _BROKEN:
            return _too_far_off(accuracy, precision)
        if task["unscored_error"] <= accuracy["tolerance"]:
            return None
        accuracy = {**accuracy, "error": task["unscored_error"], "output": task["unscored_output"]}
        accuracy["of_detections"] = False
    if (accuracy["error"] or 0) > accuracy["tolerance"]:
        return _too_far_off(accuracy, precision)
    if accuracy["proves_nothing"]:
        limit = f"{accuracy['tolerance']:g}"
        return f"Not proven at a tolerance of {limit}: {accuracy['proves_nothing']}."
    return None


def _is_telling(task: TaskScore, options: TuneOptions) -> bool:
    """Without labels, a few inputs can show that the top class differs, but not that it agrees."""
    is_shown_to_differ = task["high"] < 100 - options.max_loss
    is_enough = task["inputs"] >= _ENOUGH_FOR_AGREEMENT
    return task["metric"] != "agreement_pct" or is_enough or is_shown_to_differ


def _lost_too_much(task: TaskScore, options: TuneOptions) -> str:
    limit = f"--max-loss is {options.max_loss:g}"
    if task["metric"] == "agreement_pct":
        return (
            f"Rejected. Its top class differs on {task['loss']:.3g}% of {task['inputs']} inputs, "
            f"and {limit}. --labels would show how much accuracy that costs."
        )
    label = kind_of(task["metric"]).label
    return f"Rejected. It loses {task['loss']:.3g} points of {label}, and {limit}."


def _too_far_off(accuracy: Accuracy, precision: str) -> str:
    """A looser tolerance is offered only for a near miss, since it would pass a fault too."""
    error = accuracy["error"] or 0
    what = "A detection's score or box" if accuracy.get("of_detections") else accuracy["output"]
    said = (
        f"Rejected. {what} is off by {error:.3g}, against a tolerance of {accuracy['tolerance']:g}"
    )
    if error <= _NEAR_MISS_FACTOR * TOLERANCES[precision]:
        return f"{said}; --tolerance {_rounded_up(error):g} would pass it."
    if precision == "full":
        return f"{said}. Rounding does not explain that: the conversion is broken."
    is_scored = accuracy.get("task", {}).get("metric", "agreement_pct") != "agreement_pct"
    return f"{said}." if is_scored else f"{said}. With --labels, accuracy would decide instead."


def _rounded_up(error: float) -> float:
    """To two digits."""
    step = 10.0 ** (math.floor(math.log10(error)) - 1)
    return float(f"{(math.floor(error / step) + 1) * step:.2g}")
