"""The first lines of a report."""

from typing import List

from jetbench.record import Record, Result, has_own_answer, number, quantity
from jetbench.record.headlines import ASIDES, GROUP, TOGETHER
from jetbench.record.rates import keeps_rate, why_frames_drop
from jetbench.report.blocks import Block, Heading, Text
from jetbench.report.sections.checks import checkup_lines, tally
from jetbench.report.sections.model import model_lines
from jetbench.report.sections.profile import profile_sentence
from jetbench.report.text import shortened

_VERDICTS = {
    "gpu": "Limited by the GPU.",
    "python-overhead": "Limited by Python overhead around the call.",
    "cpu-fallback": "Limited by ops that fell back to the CPU.",
    "memory": "Limited by memory.",
    "throttling": "Limited by throttling.",
    "cpu": "Limited by the CPU: it does not run on a GPU.",
    "program": "Limited by the program's work around the model.",
    "model": "Limited by the model.",
    "source": "Limited by its source.",
    "undecided": "The evidence does not decide what limits it.",
}
_SHOWN_OUTPUT_LINES = 10
_LONGEST_REASON = 300  # Keras puts a model's whole configuration into its messages.


def answer_blocks(record: Record) -> List[Block]:
    if has_own_answer(record):
        return []
    lines = answer_lines(record) or model_lines(record) or checkup_lines(record)
    return [Text("\n".join([*lines, tally(record)]))]


def must_be_said(record: Record) -> List[str]:
    """Of one model among others: a failure, and whether it keeps its rate."""
    return [
        _sentence(each, record) if each.status != "ok" else rate_sentence(each, record)
        for each in record.results
        if each.variant not in ASIDES and (each.status != "ok" or _is_paced(each))
        if (each.variant, each.status) != (GROUP, "skipped")  # Its members say why.
    ]


def answer_lines(record: Record) -> List[str]:
    results = [each for each in record.results if each.variant not in ASIDES]
    lines = [rate_sentence(each, record) for each in results if _is_paced(each)]
    lines += [_sentence(each, record) for each in results]
    lines += _program_lines(record)
    if record.details.get("interrupted"):
        lines.append("Interrupted: these are the trials that had ended.")
    if "bottleneck" in record.details:
        verdict = record.details["bottleneck"]
        lines.append(f"{_VERDICTS[verdict['kind']]} {verdict['evidence']}")
    return lines


def _ending(record: Record) -> str:
    result = record.results[0]
    ran = f"{result.model} ran for {quantity('_s', result.value('wall_s'))}"
    if "stopped_after_s" in record.details.get("program", {}):
        return f"{ran}, and --duration ended it."
    return f"{ran} and exited with {record.details.get('exit_status')}."


def _program_lines(record: Record) -> List[str]:
    program = record.details.get("program", {})
    if "exit_status" not in record.details:
        return []
    lines = [_ending(record)] if "profile" in record.details else []
    if "no_profile" in program:
        lines.append(f"There is no profile, since {program['no_profile']}.")
    if "fault" in program:
        lines.append(f"A fault in jetbench may have left calls out: {program['fault']}.")
    return lines


def _name(result: Result, record: Record) -> str:
    has_batches = len({each.batch for each in record.results}) > 1
    return result.model + f" at batch {result.batch}" * has_batches


def _is_paced(result: Result) -> bool:
    return result.status == "ok" and "dropped_frames_pct" in result.metrics


def rate_sentence(result: Result, record: Record, name: str = "") -> str:
    fps, name = record.details["method"]["fps"], name or _name(result, record)
    assert fps
    rate = f"{fps:g} frame{'s' * (fps != 1)} a second"
    if not keeps_rate(result, fps):
        return f"{name} does not keep {rate}. {why_frames_drop(result, fps)}"
    dropped_pct = result.metrics["dropped_frames_pct"].value
    dropped = f"drops {number(dropped_pct)}%" if dropped_pct else "drops none"
    return (
        f"{name} keeps {rate}: its calls fill {result.metrics['duty_pct'].value:.0f}% of the time, "
        f"and it {dropped}."
    )


def _whole_sentence(result: Result) -> str:
    memory_mib = max(result.metrics[name].value for name in ("peak_rss_mib", "memory_drop_mib"))
    parts = [f"{quantity('_mib', memory_mib)}", f"{result.value('cpu_cores'):.1f} CPU cores"]
    if "gpu_load_pct" in result.metrics:
        parts.append(f"{result.value('gpu_load_pct'):.0f}% of the GPU")
    power_mw = result.value("power_mw")
    power = (
        f"The board draws {quantity('_mw', power_mw)}." if power_mw else "Power was not measured."
    )
    return f"Together they take {', '.join(parts[:-1])} and {parts[-1]}. {power}"


def _sentence(result: Result, record: Record) -> str:
    name = _name(result, record)
    if result.status != "ok":
        outcome = "failed" if result.status == "failed" else "was skipped"
        if "keras_versions" in result.details:
            outcome += f" to load in Keras {result.details['keras_versions']['running']}"
        return (
            f"{name} {outcome}. {shortened(' '.join(str(result.reason).split()), _LONGEST_REASON)}"
        )

    def said(metric: str) -> str:
        return quantity(metric, result.value(metric))

    if result.variant == "program":
        profile = record.details.get("profile")
        if profile and "frames_per_s" in result.metrics:
            saved = record.details.get("program", {}).get("saved_inputs")
            sentence = profile_sentence(
                profile, result, saved.get("ms_per_frame", 0) if saved else 0
            )
            return f"{name}: " * ("exit_status" not in record.details) + sentence
        return _ending(record)
    if result.variant == GROUP:
        return _whole_sentence(result)
    if "latency_p50_ms" in result.metrics:
        rate = f" ({number(result.metrics['throughput_per_s'].value)} inputs a second)"
        return (
            f"{name} takes {said('latency_p50_ms')} a call on the {str(result.device).upper()}"
            f"{' in company' * (result.variant == TOGETHER)}{rate * (not _is_paced(result))}, "
            f"and loads in {said('load_s')}."
        )
    ready = f", and has its first result {said('ready_s')} after the process starts"
    return f"{name} loads in {said('load_s')}{ready if 'ready_s' in result.metrics else ''}."


def failure_output_blocks(record: Record) -> List[Block]:
    """The end of a failed worker's log, where no finding quotes it already."""
    output = next(
        (each.details["output"] for each in record.results if each.details.get("output")), ""
    )
    if not output.strip() or any("\n    " in found.evidence for found in record.findings):
        return []
    lines = output.splitlines()[-_SHOWN_OUTPUT_LINES:]
    return [
        Heading("The failed process's last output (--verbose shows all)"),
        Text("\n".join(f"    {shortened(line, _LONGEST_REASON)}" for line in lines)),
    ]
