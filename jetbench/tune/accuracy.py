"""How close a candidate must come to the original. worker/runtimes/accuracy.py measures it."""

import math
from typing import Optional

from jetbench.compat import Json
from jetbench.record.types.result import Accuracy
from jetbench.tune.job import Job

# As shares of an output's variation between inputs. Another thread count alone can cost 0.001.
_TOLERANCES = {"full": 0.005, "half": 0.02, "int8": 0.05}
_FIRST_WITH_TF32 = [8, 0]  # From here on, a GPU rounds float32 products as FP16 does.


def accuracy_limits(job: Job, precision: str) -> Json:
    options, gpu = job.options, job.installed.gpu
    if precision == "full" and gpu and gpu["capability"] >= _FIRST_WITH_TF32:
        precision = "half"
    return {
        "tolerance": _TOLERANCES[precision] if options.tolerance is None else options.tolerance,
        "score_threshold": options.score_threshold,
        "comparison": options.comparison,
    }


def objection(accuracy: Accuracy) -> Optional[str]:
    """Why the candidate is rejected, if it is."""
    if accuracy["passed"]:
        return None
    if accuracy["problem"]:
        subject = "It" if "your comparison" in accuracy["problem"] else accuracy["output"]
        return f"Rejected. {subject} {accuracy['problem']}."
    assert accuracy["error"] is not None
    if accuracy["error"] <= accuracy["tolerance"]:
        return (
            f"Not proven at a tolerance of {accuracy['tolerance']:g}: {accuracy['proves_nothing']}."
        )
    passing = _rounded_up(accuracy["error"])
    advice = f"--tolerance {passing:g} would pass it" if passing < 1 else "no tolerance would"
    return (
        f"Rejected. {accuracy['output']} is off by {accuracy['error']:.3g}, "
        f"against a tolerance of {accuracy['tolerance']:g}; {advice}."
    )


def _rounded_up(error: float) -> float:
    """To two digits."""
    step = 10.0 ** (math.floor(math.log10(error)) - 1)
    return float(f"{(math.floor(error / step) + 1) * step:.2g}")
