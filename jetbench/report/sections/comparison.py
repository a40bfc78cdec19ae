"""B against A."""

import math
from typing import List, Sequence

from jetbench.record import Record, kind_of, number, quantity
from jetbench.record.types.details import Alternation, Comparison, Match
from jetbench.record.types.result import Estimate
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.answer import rate_sentence
from jetbench.report.text import counted, duration_text, some_of
from jetbench.stats.ratio import FEWEST_TO_SHOW_NOISE
from jetbench.stats.sequential import MOST_PAIRS

_LONGEST_REASON = 600
_SHOWN_MATCHES = 4
_COMPARE_THE_ENGINES = "To decide, give jetbench compare the two engines themselves."
_WITHOUT_LEADS = (
    "To decide on a noisy board, calls were timed straight after each pause. That lengthens both "
    "sides: for a model's own latency, use jetbench infer."
)
_FIRST_PAIR_ALONE = (
    "Start-up figures are of the first pair alone: to save time, later pairs loaded at once."
)
_SAVED_CAUTION = (
    "The records were measured at different times, and the interval does not cover what drifted "
    "in between."
)
_ONE_RUN_EACH = (
    "Each side is one run, so the interval assumes that runs of one program differ by up to "
    "{:g}%. To see a smaller change, put the command in a suite for `jetbench run`."
)


def comparison_blocks(record: Record) -> List[Block]:
    if "comparison" not in record.details:
        return []
    comparison = record.details["comparison"]
    matches = comparison["matches"]
    blocks: List[Block] = [Text("\n".join(_answer(record, comparison))), _sides(comparison)]
    for match in matches:
        blocks += [Heading(_title(match, comparison)), _figures(match, comparison)]
    blocks += map(Text, _start_up_notes(comparison))
    if comparison.get("left_out"):
        blocks.append(Text(f"Without a counterpart: {', '.join(comparison['left_out'])}."))
    changes = [[each["what"], each["before"], each["after"]] for each in record.details["changes"]]
    if changes:
        return [*blocks, Heading("What differs"), Table(["", "A", "B"], changes)]
    return [*blocks, Text("Nothing else that was recorded differs.")] if matches else blocks


def comparison_table(record: Record) -> List[Block]:
    comparison = record.details.get("comparison")
    if not (comparison and comparison["matches"]):
        return []
    matches, metric = comparison["matches"], comparison["metric"]
    blocks: List[Block] = [
        Heading(_title(matches[0], comparison)),
        _figures(matches[0], comparison),
    ]
    if len(matches) > 1:
        rows = [[_name(each), *_row(each, metric)[1:], each["verdict"]] for each in matches]
        blocks = [Heading(metric), Table(["", "A", "B", "B/A", "95% interval", ""], rows)]
    changes = [
        each["what"]
        + f" ({each['before']} to {each['after']})" * ("model file" not in each["what"])
        for each in record.details["changes"]
    ]
    notes = _start_up_notes(comparison) + [f"Differs: {some_of(changes, 6, '; ')}."] * bool(changes)
    if comparison.get("left_out"):
        notes.append(f"Without a counterpart: {some_of(comparison['left_out'])}.")
    return [_sides(comparison), *blocks, *map(Text, notes)]


def match_sentence(match: Match, comparison: Comparison) -> str:
    metric, threshold = comparison["metric"], f"{comparison['threshold_pct']:g}%"
    figures = match["metrics"][metric]
    is_a_speed = kind_of(metric).unit.ending not in ("_mib", "_mj")
    worse, better = ("is slower", "is faster") if is_a_speed else ("needs more", "needs less")
    opening = {
        "slower": f"B {worse} than A, by more than {threshold}",
        "faster": f"B {better} than A, by more than {threshold}",
        "same": f"B is the same as A, within {threshold}",
        "inconclusive": f"It is inconclusive whether B is within {threshold} of A",
    }[match["verdict"]]
    if "answers" in comparison and comparison["answers"]["verdict"] == "different":
        opening = f"B gives other answers than A. {opening.replace('the same as', 'as costly as')}"
    bounds = _bounds(figures["ratio"])
    return (
        f"{opening}: its {metric} is {_times(figures['ratio']['value'])} times A's "
        f"({f'95% interval {bounds}' if bounds else 'one process gives no interval'}), "
        f"{quantity(metric, figures['b'])} against {quantity(metric, figures['a'])}."
    )


def answers_sentence(comparison: Comparison) -> str:
    if "answers" not in comparison:
        return ""
    answers = comparison["answers"]
    return {
        "same": "The answers are the same. ",
        "close": "The answers are close. ",
        "different": "The answers differ. ",
    }.get(answers["verdict"], "") + answers["evidence"]


def turns_lines(alternation: Alternation) -> List[str]:
    """Why the processes did not alternate in bursts, where that would have served."""
    if "why_turns" not in alternation:
        return []
    turns, bursts = alternation["rounds_in_turns"], alternation["rounds_in_bursts"]
    when = f"In {turns} of {turns + bursts} rounds the" if bursts else "The"
    return [
        f"{when} processes took turns, which cancels less drift than running side by side: "
        f"{alternation['why_turns'].rstrip('.')}."
    ]


def _answer(record: Record, comparison: Comparison) -> List[str]:
    matches, verdict = comparison["matches"], record.details["verdict"]
    lines = [
        f"{each.details['side']} ({each.model}) failed. "
        + " ".join(str(each.reason).split())[:_LONGEST_REASON]
        for each in record.results
        if each.status == "failed"
    ]
    deciding = [each for each in matches if each["verdict"] == verdict]
    for match in deciding[:_SHOWN_MATCHES]:
        lines.append(f"{_name(match)}: " * (len(matches) > 1) + match_sentence(match, comparison))
    if comparison.get("ending") == "interrupted":
        kept = "these are the pairs that had ended" if matches else "no pair had ended"
        lines.append(f"Interrupted: {kept}.")
    if "assumed_spread_pct" in comparison:
        return [*lines, _ONE_RUN_EACH.format(comparison["assumed_spread_pct"])]
    if verdict == "inconclusive" and deciding:
        is_from_logs = any("trtexec" in each.details for each in record.results)
        next_step = _COMPARE_THE_ENGINES if is_from_logs else _effort(comparison, deciding)
        lines.append(f"{_ruled_out(deciding, comparison['metric'])} {next_step}".strip())
    for result in record.results if matches and "method" in record.details else []:
        if "dropped_frames_pct" in result.metrics:
            lines.append(rate_sentence(result, record, result.details["side"]))
    if "answers" in comparison and comparison["answers"]["verdict"] != "different":
        lines.append(answers_sentence(comparison))  # Otherwise a finding has it.
    if "alternation" in comparison:
        lines += turns_lines(comparison["alternation"])
        lines += [_WITHOUT_LEADS] * ("rounds_without_leads" in comparison["alternation"])
    return lines if comparison["interleaved"] else [*lines, _SAVED_CAUTION]


def _start_up_notes(comparison: Comparison) -> List[str]:
    return [_FIRST_PAIR_ALONE] * ("rounds_started_at_once" in comparison.get("alternation", {}))


def _ruled_out(matches: Sequence[Match], metric: str) -> str:
    ratios = [each["metrics"][metric]["ratio"] for each in matches]
    if not all("low" in each for each in ratios):
        return ""
    low, high = min(each["low"] for each in ratios), max(each["high"] for each in ratios)
    if low <= 1 <= high:
        most = max(high, 1 / low)
        within = f"{math.ceil(100 * (most - 1))}%" if most < 2 else f"a factor of {_times(most)}"
        return f"B is within {within} of A either way."
    return f"B's {metric} is {'above' if low > 1 else 'below'} A's, but perhaps not by that much."


def _effort(comparison: Comparison, matches: Sequence[Match]) -> str:
    effort, is_live = comparison.get("to_decide"), comparison["interleaved"]
    if effort is None:
        if min(runs or 0 for each in matches for runs in each["runs"]) >= FEWEST_TO_SHOW_NOISE:
            return "It is too near the threshold to decide; choose another --threshold."
        return "So few processes cannot show the noise. To decide, " + (
            "leave --runs out." if is_live else "save them with --runs 5."
        )
    runs = effort["runs"]
    if "seconds" not in effort:
        return f"Deciding would take about --runs {runs} in each record, or comparing the models."
    by_budget = comparison.get("ending") == "budget" and runs <= MOST_PAIRS
    budget_s = 10 * math.ceil(1.25 * effort["seconds"] / 10)  # Looking early costs a few pairs.
    option = f"--budget {budget_s}" if by_budget else f"--runs {runs}"
    return (
        f"Deciding would take about {runs} pairs, or {duration_text(effort['seconds'])}: {option}."
    )


def _sides(comparison: Comparison) -> Text:
    return Text(f"A: {comparison['a']}\nB: {comparison['b']}")


def _name(match: Match) -> str:
    return match["model"] + f", batch {match['batch']}" * bool(match["batch"])


def _title(match: Match, comparison: Comparison) -> str:
    runs_a, runs_b = match["runs"]
    title = _name(match) if len(comparison["matches"]) > 1 else "Figures"
    if not comparison["interleaved"]:
        return title + (f" (processes: {runs_a} and {runs_b})" if runs_a and runs_b else "")
    in_bursts = "alternation" in comparison and comparison["alternation"]["rounds_in_bursts"]
    how = "alternating in bursts" if in_bursts else "in turns"
    return f"{title} ({counted(runs_a or 0, 'pair')} of processes, {how})"


def _row(match: Match, name: str) -> List[str]:
    figures = match["metrics"][name]
    sides = quantity(name, figures["a"]), quantity(name, figures["b"])
    return [name, *sides, _times(figures["ratio"]["value"]), _bounds(figures["ratio"])]


def _figures(match: Match, comparison: Comparison) -> Table:
    rows = [_row(match, name) for name in match["metrics"]]
    for row in rows:
        row[0] += " (decides)" * (row[0] == comparison["metric"])
    if "size_mib" in comparison:
        a, b = comparison["size_mib"]
        sizes = quantity("_mib", a), quantity("_mib", b)
        rows.append(["size on disk", *sizes, _times(b / a) if a else "-", ""])
    return Table(["", "A", "B", "B/A", "95% interval"], rows)


def _bounds(ratio: Estimate) -> str:
    return f"{_times(ratio['low'])} to {_times(ratio['high'])}" if "low" in ratio else ""


def _times(ratio: float) -> str:
    """Near 1 it takes three decimals to see on which side of a threshold a bound lies."""
    return (
        f"{ratio:.3f}"
        if 0.01 <= ratio < 2
        else f"{ratio:.2f}"
        if 2 <= ratio < 1000
        else number(ratio)
    )
