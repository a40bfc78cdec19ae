"""The real loop of `compare` on seeded, simulated pairs: how often its looks mislead it."""

from typing import List

from benchmarks.support.pairs import Row, verdict
from tests.comparison.simulated_sides import shares

SIMULATIONS = 10_000


def run() -> List[Row]:
    return [
        _simulated("no change", 1.0, 0.001),
        _simulated("a change of exactly the threshold", 1.05, 0.025),
    ]


def _simulated(what: str, ratio: float, most: float) -> Row:
    found = shares(ratio, SIMULATIONS)
    return (
        f"{SIMULATIONS} simulated with 6% noise: {what}",
        f"{found['slower']:.2%} slower; the interval held the truth in {found['covered']:.1%}; "
        f"{found['pairs']:.0f} pairs on average",
        verdict(found["slower"] <= most, f"at most {most:.1%} slower"),
    )
