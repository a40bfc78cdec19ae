"""Two things measured alternately, and their ratio against a target."""

import statistics
from typing import Callable, List, Sequence, Tuple, TypeVar

from jetbench.stats.ratio import paired_ratio

Row = Tuple[str, str, str]
A = TypeVar("A")
B = TypeVar("B")


def alternately(pairs: int, a: Callable[[], A], b: Callable[[], B]) -> Tuple[List[A], List[B]]:
    """Each goes first in every other pair, so that neither gains from its place."""
    of_a, of_b = [], []
    for pair in range(pairs):
        if pair % 2:
            of_b.append(b())
            of_a.append(a())
        else:
            of_a.append(a())
            of_b.append(b())
    return of_a, of_b


def ratio_text(values: Sequence[float], references: Sequence[float], unit: str) -> str:
    ratio = paired_ratio(references, values)
    return (
        f"{ratio.value:.3f} ({ratio.low:.3f} to {ratio.high:.3f}); "
        f"{statistics.mean(values):.3g} against {statistics.mean(references):.3g} {unit}, "
        f"{len(values)} pairs"
    )


def ratio_verdict(
    values: Sequence[float], references: Sequence[float], most: float, least: float = 0
) -> str:
    ratio = paired_ratio(references, values)
    target = f"{least} to {most}" if least else f"at most {most}"
    if ratio.low > most or ratio.high < least:
        return f"missed ({target})"
    return f"{'met' if least <= ratio.low and ratio.high <= most else 'unresolved'} ({target})"


def verdict(is_met: bool, target: str) -> str:
    return f"{'met' if is_met else 'missed'} ({target})"
