"""An interval for the ratio of two programs' frames, from one run of each.

A run shows how its own stretches vary, but not how the next process would differ. That is assumed.
"""

import math
import statistics
from typing import List

from jetbench.record import Metric
from jetbench.record.types.profile import Profile
from jetbench.stats.ratio import unpaired_ratio

ASSUMED_SPREAD_PCT = 20.0  # Either way, between two runs of one program; docs/compare.md.
_SPREAD_OF_A_MOMENT = 2.0  # Assumed of a run that is too short to have blocks.
_BLOCKS = 6


def frame_ratio(a: Profile, b: Profile, ratio: float) -> Metric:
    """`ratio` is of the mean frames, or of the rates."""
    within = unpaired_ratio(_block_rates(a), _block_rates(b))
    spread = within.high / within.value if within.high else _SPREAD_OF_A_MOMENT
    margin = math.hypot(math.log(spread), math.log1p(ASSUMED_SPREAD_PCT / 100))
    return Metric(ratio, ratio / math.exp(margin), ratio * math.exp(margin))


def _block_rates(profile: Profile) -> List[float]:
    """Neighbouring stretches are alike, so they are taken in a few long blocks."""
    rates = [
        each["frames_per_s"]
        for each in profile.get("over_time", [])
        if each.get("frames_per_s", 0) > 0
    ]
    size = max(1, len(rates) // _BLOCKS)
    return [statistics.mean(rates[at : at + size]) for at in range(0, len(rates), size)] or [1]
