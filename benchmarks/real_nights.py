"""`run` on real processes: twenty nights of one suite, and then 10% more work in each model."""

import collections
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict, Iterator

from benchmarks.support.commands import record_of
from benchmarks.support.heavier import STACK, twins
from benchmarks.support.pairs import Row, verdict

NIGHTS, RUNS = 20, 3


def run() -> Iterator[Row]:
    models = {each.name: each for each in twins()}
    with tempfile.TemporaryDirectory() as scratch:
        suite = {"models": list(models), "runs": RUNS, "store": "history.sqlite"}
        Path(scratch, "suite.yaml").write_text(json.dumps(suite))

        def night(changed: str = "") -> Dict[str, Any]:
            for name, each in models.items():  # In place, as a deployment would.
                shutil.rmtree(Path(scratch, name), ignore_errors=True)
                shutil.copytree(
                    each.heavier if name == changed else each.plain, Path(scratch, name)
                )
            return record_of(STACK, "run", Path(scratch, "suite.yaml"))

        night()
        yield _unchanged([night() for _ in range(NIGHTS)])
        for name, each in models.items():
            yield _changed(f"{each.more:.1%} more work in {name}", name, night(name))


def _unchanged(records: list) -> Row:
    verdicts = collections.Counter(each["verdict"] for each in records)
    ratios = [gate["ratio"]["value"] for each in records for gate in each["gates"]]
    errors = sum(f["severity"] == "error" for each in records for f in each["findings"])
    slow = sum(f["id"] == "board-slow" for each in records for f in each["findings"])
    tally = ", ".join(f"{count} {name}" for name, count in verdicts.most_common())
    return (
        f"{NIGHTS} nights after the first, unchanged",
        f"{tally}; {slow} put down to the board; ratios {min(ratios):.2f} to {max(ratios):.2f}",
        verdict(not verdicts["slower"] and not errors, "no alarm"),
    )


def _changed(what: str, name: str, record: Dict[str, Any]) -> Row:
    [gate] = [g for g in record["gates"] if (g["model"], g["metric"]) == (name, "latency_p50_ms")]
    bounds = "{value:.3f} ({low:.3f} to {high:.3f})"
    return (
        f"a night with {what}",
        f"{gate['verdict']}; live {bounds.format(**gate['live'])}; "
        f"against its past {bounds.format(**gate['ratio'])}",
        verdict(gate["verdict"] == record["verdict"] == "slower", "slower"),
    )
