"""Runs the rules over each of a record's models, and gathers what they say into one record."""

from typing import Collection, Dict, List, Sequence, Tuple

from jetbench.causes import ranked
from jetbench.record import SEVERITIES, Finding, Record
from jetbench.record.headlines import TOGETHER
from jetbench.rules.bottleneck import add_bottleneck
from jetbench.rules.engine import judge


def gather_findings(record: Record, silence: Collection[str]) -> None:
    models = record.details["models"]
    if not models:
        judge(record, silence=silence)
        return
    parts = [(name, _judged_alone(record, name, silence)) for name in models]
    seen: Dict[str, List[Tuple[str, Finding]]] = {}
    for name, part in parts:
        for found in part.findings:
            seen.setdefault(found.id, []).append((name, found))
    record.findings = ranked(_merged(sightings, len(models)) for sightings in seen.values())
    record.silenced = sorted({cause for _, part in parts for cause in part.silenced})
    unchecked = {item.id: item for _, part in parts for item in part.unchecked}
    passed = {item.id: item for _, part in parts for item in part.passed}
    record.unchecked = [item for item in unchecked.values() if item.id not in seen]
    record.passed = [item for item in passed.values() if item.id not in {*seen, *unchecked}]


def _judged_alone(record: Record, name: str, silence: Collection[str]) -> Record:
    part = record.of_model(name)
    part.details = {**record.details, **part.details}
    judge(part, silence=silence)
    if "latency_p50_ms" in part.results[0].metrics and part.results[0].variant != TOGETHER:
        record.details["models"][name]["bottleneck"] = add_bottleneck(part).details["bottleneck"]
    return part


def _merged(sightings: Sequence[Tuple[str, Finding]], models: int) -> Finding:
    """The worst of them. A line of evidence that is not true of every model names its own."""
    worst = min((found for _, found in sightings), key=lambda f: SEVERITIES.index(f.severity))
    lines_of = [(name, found.evidence.split("\n")) for name, found in sightings]
    lines: List[str] = []
    for name, own in lines_of:
        for line in own:
            is_shared = sum(line in others for _, others in lines_of) == models
            is_plain = is_shared or line.startswith(" ")
            lines.append(line if is_plain else f"{name}: {line}")
    evidence = "\n".join(dict.fromkeys(lines)) if models > 1 else worst.evidence
    return worst._replace(evidence=evidence)
