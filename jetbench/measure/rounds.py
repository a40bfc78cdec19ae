"""The one loop of trials."""

import math
from typing import TYPE_CHECKING, Callable, NamedTuple, Optional, Sequence, TypeVar

from jetbench.measure.clock import Clock

if TYPE_CHECKING:
    from typing_extensions import Protocol

    class _Measured(Protocol):
        @property
        def is_going(self) -> bool: ...


Measured = TypeVar("Measured", bound="_Measured")


class Rounds(NamedTuple):
    """Exactly `runs`; or else as many from `least` to `most` as end by `until_s` on the clock."""

    runs: Optional[int]
    least: int = 1
    most: int = 1
    until_s: float = math.inf


def run_rounds(
    measurements: Sequence[Measured],
    rounds: Rounds,
    clock: Clock,
    run_trial: Callable[[Measured, str], Optional[str]],
) -> str:
    """As `repeat_rounds`, where the trials of a round follow each other."""

    def run_round(going: Sequence[Measured], number: str) -> Optional[str]:
        return next(filter(None, (run_trial(each, number) for each in going)), None)

    return repeat_rounds(measurements, rounds, clock, run_round)


def repeat_rounds(
    measurements: Sequence[Measured],
    rounds: Rounds,
    clock: Clock,
    run_round: Callable[[Sequence[Measured], str], Optional[str]],
) -> str:
    """A round has one trial of each that has not failed, so a drifting board treats all alike.

    `run_round` gets the round in words ("2 of 5"), and ends the loop by giving a reason.
    Returns that reason, or "runs", "most", "budget" or "failed".
    """
    began_s, done, planned = clock.elapsed_s, 0, rounds.runs or 1
    while done < planned:
        # Each goes first in its turn, so that none always follows the one that heats the board.
        first = done % len(measurements)
        going = [each for each in (*measurements[first:], *measurements[:first]) if each.is_going]
        if not going:
            return "failed"
        done += 1
        reason = run_round(going, f"{done} of {planned}" if rounds.runs else str(done))
        if reason:
            return reason
        now_s = clock.elapsed_s
        round_s = (now_s - began_s) / done
        if not rounds.runs:
            fitting = done + (rounds.until_s - now_s) / round_s
            planned = max(rounds.least, done, int(min(rounds.most, fitting)))
        clock.expected_s = now_s + round_s * (planned - done)
    return "runs" if rounds.runs else "most" if done >= rounds.most else "budget"
