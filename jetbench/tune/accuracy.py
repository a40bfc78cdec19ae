"""How close a candidate must come to the original. worker/runtimes/accuracy.py measures it."""

import math
from typing import NamedTuple, Optional

from jetbench.record import Facts
from jetbench.tune.options import TuneOptions

# As shares of an output's variation between inputs. Another thread count alone can cost 0.001.
_TOLERANCES = {"full": 0.005, "half": 0.02, "int8": 0.05}
_FIRST_WITH_TF32 = [8, 0]  # From here on, a GPU rounds float32 products as FP16 does.


class Gate(NamedTuple):
    options: TuneOptions
    gpu: Optional[Facts]

    def request(self, precision: str) -> Facts:
        if precision == "full" and self.gpu and self.gpu["capability"] >= _FIRST_WITH_TF32:
            precision = "half"
        given = self.options.tolerance
        return {
            "tolerance": _TOLERANCES[precision] if given is None else given,
            "score_threshold": self.options.score_threshold,
            "comparison": self.options.comparison,
        }


def objection(accuracy: Facts) -> Optional[str]:
    """Why the candidate is rejected, if it is."""
    if accuracy["passed"]:
        return None
    if accuracy["problem"]:
        subject = "It" if "your comparison" in accuracy["problem"] else accuracy["output"]
        return f"Rejected. {subject} {accuracy['problem']}."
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
