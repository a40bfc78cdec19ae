"""The first lines of a report."""

from typing import List

from jetbench.record import OTHER_CALL_STYLES, Record, Result, has_own_answer, number, quantity
from jetbench.report.blocks import Block, Heading, Text
from jetbench.report.sections.checks import tally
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
    return [Text("\n".join([*answer_lines(record), tally(record)]))]


def answer_lines(record: Record) -> List[str]:
    lines = [
        _sentence(result, record)
        for result in record.results
        if result.variant not in OTHER_CALL_STYLES
    ]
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


def _sentence(result: Result, record: Record) -> str:
    name = result.model
    if len({each.batch for each in record.results}) > 1:
        name += f" at batch {result.batch}"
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
            return f"{name}: " * ("exit_status" not in record.details) + profile_sentence(
                profile, result
            )
        return _ending(record)
    if "latency_p50_ms" in result.metrics:
        return (
            f"{name} takes {said('latency_p50_ms')} a call on the {str(result.device).upper()} "
            f"({number(result.metrics['throughput_per_s'].value)} inputs a second), "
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
