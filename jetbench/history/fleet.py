"""Sets boards of one kind side by side, and finds the odd one out."""

import math
from typing import Any, List

from jetbench.history.runs import Series
from jetbench.history.store import Store
from jetbench.history.trends import groups, series_of
from jetbench.record.differences import changes_for
from jetbench.record.types.history import FleetRow

_KEY = ("board_kind", *Series._fields)
FLEET_COLUMNS = ["board_id", *_KEY, "value", "median", "ratio", "odd", "changes"]
_LATEST_RUNS = 3  # Their median forgives one bad night.
_FEWEST_BOARDS = 3  # Of two that differ, neither is the odd one.
_LEAST_ODD = math.log(1.15)
_ODD_IN_MEDIAN_DISTANCES = 6  # About four standard deviations.


def fleet(store: Store, frame: Any) -> List[FleetRow]:
    """A row for each board in each series that it shares with another of its kind."""
    return [
        row
        for rows in groups(frame, *_KEY)
        if rows["board_id"].nunique() > 1
        for row in _side_by_side(store, rows)
    ]


def _side_by_side(store: Store, rows: Any) -> List[FleetRow]:
    key = series_of(rows)
    by_board = rows.groupby("board_id").tail(_LATEST_RUNS).groupby("board_id")
    values, latest_run = by_board["value"].median(), by_board["run"].last()
    ratios = values / values.median()
    distances = ratios.map(math.log).abs()
    limit = max(_LEAST_ODD, _ODD_IN_MEDIAN_DISTANCES * distances.median())
    typical_run = latest_run[distances.idxmin()]

    def row(board: str) -> FleetRow:
        is_odd = len(values) >= _FEWEST_BOARDS and bool(distances[board] > limit)
        runs = (typical_run, latest_run[board])
        return {
            "board_id": board,
            "board_kind": rows["board_kind"].iloc[0],
            **key,
            "value": float(values[board]),
            "median": float(values.median()),
            "ratio": float(ratios[board]),
            "odd": is_odd,
            "changes": changes_for(key["model"], *map(store.record, runs)) if is_odd else [],
        }

    return [row(board) for board in values.index]
