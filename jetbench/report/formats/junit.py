"""A record as JUnit XML, for a CI system. A case fails where the exit status would."""

import re
from typing import Any, Iterator, List, Mapping, NamedTuple, Optional
from xml.etree import ElementTree

from jetbench.record import Record, quantity
from jetbench.record.types.history import Gate
from jetbench.report.sections.comparison import match_sentence
from jetbench.report.text import one_line, printable

# XML cannot hold these even escaped. A file name that is not UTF-8 arrives as surrogates.
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_OUTCOME_OF_VERDICT = {"slower": "failure", "no-baseline": "skipped", "skipped": "skipped"}
_OUTCOME_OF_STATUS = {"failed": "error", "skipped": "skipped"}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class _Case(NamedTuple):
    group: str
    name: str
    outcome: Optional[str]  # None is a pass.
    text: str


def render_junit(record: Record, fail_on: str = "error") -> str:
    cases = [*_verdicts(record), *_budgets(record), *_results(record), *_checks(record, fail_on)]
    counts = {name: sum(case.outcome == tag for case in cases) for name, tag in _COUNTS.items()}
    totals = {"name": f"jetbench {record.command}", "tests": len(cases), **counts}
    root = _element(None, "testsuites", **totals)
    suite = _element(root, "testsuite", timestamp=record.started.rstrip("Z"), **totals)
    for case in cases:
        element = _element(suite, "testcase", classname=f"jetbench.{case.group}", name=case.name)
        if case.outcome:
            body = _element(element, case.outcome, message=case.text.partition("\n")[0])
        else:
            body = _element(element, "system-out")
        body.text = _as_xml(printable(case.text))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _element(
    parent: Optional[ElementTree.Element], tag: str, **attributes: object
) -> ElementTree.Element:
    texts = {name: _as_xml(one_line(str(value))) for name, value in attributes.items()}
    element = ElementTree.Element(tag, texts)
    if parent is not None:
        parent.append(element)
        element.tail = "\n"
    return element


def _as_xml(text: str) -> str:
    return _NOT_XML.sub(lambda match: ascii(match.group())[1:-1], text)


def _verdicts(record: Record) -> Iterator[_Case]:
    details = record.details
    changes = [f"{c['what']}: {c['before']} -> {c['after']}" for c in details.get("changes", [])]

    def case(group: str, name: str, verdict: str, lines: List[str]) -> _Case:
        text = "\n".join(lines + changes if verdict == "slower" else lines)
        return _Case(group, name, _OUTCOME_OF_VERDICT.get(verdict), text)

    if details.get("interrupted"):
        yield _Case("verdict", "finished", "error", "It was interrupted.")
    if "verdict" in details:
        yield case("verdict", "not slower", details["verdict"], [details["verdict"]])
    for gate in details.get("gates", []):
        yield case("gates", _name(gate, gate["metric"]), gate["verdict"], [_gate_sentence(gate)])
    for match in details.get("comparison", {}).get("matches", []):
        comparison = details["comparison"]
        sentence = match_sentence(match, comparison)
        yield case("gates", _name(match, comparison["metric"]), match["verdict"], [sentence])


def _gate_sentence(gate: Gate) -> str:
    sentence = f"{gate['verdict']}: {quantity(gate['metric'], gate.get('value'))}"
    if gate.get("baseline") is not None:
        sentence += f" against a baseline of {quantity(gate['metric'], gate['baseline'])}"
    ratio = gate.get("ratio")
    if ratio and "low" in ratio:
        sentence += " (ratio {value:.3f}, from {low:.3f} to {high:.3f})".format(**ratio)
    return sentence


def _budgets(record: Record) -> Iterator[_Case]:
    for budget in record.details.get("budgets", []):
        metric, value = budget["metric"], budget.get("value")
        measured = "not measured" if value is None else quantity(metric, value)
        text = f"{measured}, with a budget of {quantity(metric, budget['limit'])}"
        outcome = {True: None, False: "failure", None: "skipped"}[budget["met"]]
        yield _Case("budgets", _name(budget, metric), outcome, text)


def _results(record: Record) -> Iterator[_Case]:
    for result in record.results:
        lines = [result.reason] if result.reason else []
        lines += [f"{name}: {quantity(name, each.value)}" for name, each in result.metrics.items()]
        lines += [result.details["output"]] if result.details.get("output") else []
        name = _name(vars(result), result.details.get("side"))
        yield _Case("measurements", name, _OUTCOME_OF_STATUS.get(result.status), "\n".join(lines))


def _checks(record: Record, fail_on: str) -> Iterator[_Case]:
    for found in record.findings:
        text = f"{found.severity}: {found.title}\n{found.evidence}\nFix: {found.fix}"
        yield _Case("checks", found.id, "failure" if found.fails(fail_on) else None, text)
    for passed in record.passed:
        yield _Case("checks", passed.id, None, passed.evidence)
    for unchecked in record.unchecked:
        yield _Case("checks", unchecked.id, "skipped", unchecked.reason)


def _name(facts: Mapping[str, Any], last: Optional[str]) -> str:
    """The same from night to night, since CI systems follow a case by its name."""
    batch = facts.get("batch") and f"batch {facts['batch']}"
    return " ".join(filter(None, (facts["model"], facts.get("variant"), batch, last)))
