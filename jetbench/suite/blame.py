"""Tells the board from the change, by the reference workload and the live comparison."""

import itertools
import math
import statistics
from typing import Iterable, Iterator, List, Optional, Sequence

from jetbench.history.store import Store
from jetbench.history.trends import latest_runs
from jetbench.record import Metric, Record, kind_of
from jetbench.record.types.history import Gate, Reference
from jetbench.stats.nights import BASELINE_NIGHTS, night_of
from jetbench.stats.ratio import verdict_of

_FOLLOW_THE_BOARD = ("_s", "_ms", "_mj")  # Memory does not.


def weigh_reference(record: Record, store: Store, model: str, runs: Sequence[str]) -> None:
    """Against the baseline's runs, or the latest where those are from before it was kept."""
    reference = record.details.get("references", {}).get(model)
    if not reference:
        return
    latest = (run["run"] for run in latest_runs(store, record.details["board_id"], BASELINE_NIGHTS))
    levels = _levels(store, model, runs[:BASELINE_NIGHTS]) or _levels(store, model, latest)
    if levels:
        reference["ratio"] = math.exp(_level(reference) - statistics.median(levels))


def reconsider(gate: Gate, record: Record, threshold: float, has_a_cause: bool) -> None:
    """`has_a_cause`: something lasting has changed, besides the model, that could slow it."""
    live = _live_ratio(gate, record)
    if live:
        gate["live"], verdict = live.to_dict(), verdict_of(live, threshold)
        if verdict == "slower" or (verdict == "faster" and gate["verdict"] == "inconclusive"):
            gate["verdict"] = verdict
            return
    if (
        has_a_cause
        or not gate["ratio"]
        or kind_of(gate["metric"]).unit.ending not in _FOLLOW_THE_BOARD
    ):
        return
    board = (
        record.details.get("references", {}).get(gate["model"], Reference(ms=[])).get("ratio", 1)
    )
    least, most = gate["ratio"]["low"], 1 + threshold
    is_the_boards = board > most and least / board <= most
    is_both_models = bool(live and live.high and live.high < least)
    if gate["verdict"] == "slower" and (is_the_boards or is_both_models):
        gate["verdict"], gate["put_down_to_the_board"] = "inconclusive", True


def slow_nights_in_a_row(record: Record, store: Store, most: int) -> int:
    """With tonight. A skipped night between them neither counts nor ends the row."""
    runs = latest_runs(store, record.details["board_id"], most + BASELINE_NIGHTS)
    earlier = _records(store, (run["run"] for run in runs if run["verdict"] != "skipped"))
    return len(list(itertools.takewhile(_was_slow, itertools.chain([record], earlier))))


def _was_slow(night: Record) -> bool:
    return any(gate.get("put_down_to_the_board") for gate in night.details.get("gates", []))


def _live_ratio(gate: Gate, record: Record) -> Optional[Metric]:
    comparison = record.details.get("live", {}).get(gate["model"])
    for match in comparison["matches"] if comparison else []:
        if match["batch"] == gate["batch"] and gate["metric"] in match["metrics"]:
            return Metric(**match["metrics"][gate["metric"]]["ratio"])
    return None


def _level(reference: Reference) -> float:
    return night_of(reference["ms"]).level


def _records(store: Store, runs: Iterable[str]) -> Iterator[Record]:
    return filter(None, map(store.record, runs))


def _levels(store: Store, model: str, runs: Iterable[str]) -> List[float]:
    found = (each.details.get("references", {}).get(model) for each in _records(store, runs))
    return [_level(each) for each in found if each and min(each["ms"], default=0) > 0]
