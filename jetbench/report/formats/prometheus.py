"""A record in Prometheus's text format, for node_exporter's textfile collector."""

import calendar
import re
import time
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Optional, Tuple, Union

from jetbench.compat import Json
from jetbench.record import SEVERITIES, Record
from jetbench.record.run import TIME_FORMAT
from jetbench.record.types.details import Match
from jetbench.record.types.history import Gate
from jetbench.record.types.result import Estimate
from jetbench.record.units import unit_of
from jetbench.report.text import one_line
from jetbench.stats.ratio import VERDICTS

_VERDICTS = (*VERDICTS, "no-baseline", "skipped")
_HELP = {
    "info": "The board and the stack that were measured.",
    "started_timestamp_seconds": "When the run began.",
    "verdict": "1 for the run's verdict, 0 for the others.",
    "findings": "The number of findings of each severity.",
    "finding": "1 for each cause that was found.",
    "failed": "1 if measuring the model failed.",
    "baseline_ratio": "The metric over its baseline, or B over A.",
    "regressed": "1 if the metric is slower than its baseline.",
    "budget_met": "1 if the metric is within its budget.",
}


class _Sample(NamedTuple):
    name: str
    labels: Json
    value: Optional[float]  # What was not measured is left out, never 0.


def render_prometheus(record: Record) -> str:
    """The collector refuses a whole file for one repeated series, so only the first is kept."""
    common = {"board": record.details.get("board_id"), "command": record.command}
    families: Dict[str, Dict[str, float]] = {}
    for name, labels, value in (*_of_run(record), *_of_results(record), *_of_gates(record)):
        if value is not None:
            families.setdefault(name, {}).setdefault(_label_set({**common, **labels}), value)
    lines = []
    for name, series in families.items():
        meaning = _HELP.get(name, f"The measured {name.replace('_', ' ')}.")
        lines += [f"# HELP jetbench_{name} {meaning}", f"# TYPE jetbench_{name} gauge"]
        lines += [f"jetbench_{name}{{{labels}}} {value:.12g}" for labels, value in series.items()]
    return "\n".join(lines) + "\n"


def _label_set(labels: Json) -> str:
    def escaped(value: object) -> str:
        text = str(one_line(str(value)).encode(errors="backslashreplace"), "utf-8")
        return text.replace("\\", "\\\\").replace('"', '\\"')

    given = {name: value for name, value in labels.items() if value not in (None, "")}
    return ",".join(f'{name}="{escaped(value)}"' for name, value in given.items())


def _of_run(record: Record) -> Iterator[_Sample]:
    board, stack = record.board, record.stack
    facts = {
        "name": board.get("name"),
        "l4t": board.get("l4t"),
        "power_mode": board.get("power_mode", {}).get("name"),
        "tensorflow": stack.get("tensorflow", {}).get("version"),
        "protobuf_backend": stack.get("protobuf", {}).get("backend"),
        "image": record.details.get("image"),
    }
    yield _Sample("info", facts, 1)
    if record.started:
        started = calendar.timegm(time.strptime(record.started, TIME_FORMAT))
        yield _Sample("started_timestamp_seconds", {}, started)
    for verdict in _VERDICTS if "verdict" in record.details else ():
        yield _Sample("verdict", {"verdict": verdict}, verdict == record.details["verdict"])
    for severity in SEVERITIES:
        count = sum(found.severity == severity for found in record.findings)
        yield _Sample("findings", {"severity": severity}, count)
    for found in record.findings:
        yield _Sample("finding", {"id": found.id, "severity": found.severity}, 1)


def _of_results(record: Record) -> Iterator[_Sample]:
    for result in record.results:
        labels = {**_which(vars(result)), "side": result.details.get("side")}
        yield _Sample("failed", labels, result.status == "failed")
        for metric, figure in result.metrics.items() if result.status == "ok" else ():
            name, factor = _in_base_units(metric)
            yield _Sample(name, {**labels, "device": result.device}, figure.value * factor)


def _of_gates(record: Record) -> Iterator[_Sample]:
    judged: List[Tuple[Union[Gate, Match], str, Optional[Estimate]]]
    judged = [(gate, gate["metric"], gate.get("ratio")) for gate in record.details.get("gates", [])]
    for match in record.details.get("comparison", {}).get("matches", []):
        metric = record.details["comparison"]["metric"]
        judged.append((match, metric, match["metrics"][metric]["ratio"]))
    for each, metric, ratio in judged:
        if ratio:
            labels = {**_which(each), "metric": metric}
            yield _Sample("baseline_ratio", labels, ratio["value"])
            yield _Sample("regressed", labels, each["verdict"] == "slower")
    for budget in record.details.get("budgets", []):
        yield _Sample("budget_met", {**_which(budget), "metric": budget["metric"]}, budget["met"])


def _which(facts: Mapping[str, Any]) -> Json:
    return {name: facts.get(name) for name in ("model", "variant", "batch")}


def _in_base_units(metric: str) -> Tuple[str, float]:
    name = re.sub("[^a-z0-9_]", "_", metric.lower())
    unit = unit_of(name)
    return name[: len(name) - len(unit.ending)] + unit.base_ending, unit.in_base
