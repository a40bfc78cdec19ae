"""What the telemetry of a run could not see."""

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.rules.registry import CannotCheck, Outcome, rule
from jetbench.telemetry.note import telemetry_note, troubles


@rule("telemetry-gap", Holds.TELEMETRY)
def unbroken_telemetry(record: Record) -> Outcome:
    """Telemetry came from the intended source, without a break."""
    facts = record.details["telemetry"]
    if facts["requested"] == "none":
        return None
    sentences = troubles(facts)
    return finding("telemetry-gap", " ".join(sentences)) if sentences else telemetry_note(facts)


@rule("gpu-load-misread", Holds.CALLS | Holds.PROGRAM)
def gpu_load_was_sampled(record: Record) -> Outcome:
    """The GPU's load was sampled during the timed calls."""
    facts = record.details.get("telemetry")
    finished = [result for result in record.results if result.status == "ok"]
    has_gpu = record.board.get("is_jetson") or any(result.device == "gpu" for result in finished)
    if not (facts and finished and has_gpu):
        return None
    if all(result.value("gpu_load_pct") is None for result in finished):
        reason = facts["unknown"].get("gpu_load_pct", "no sample fell within the timed calls")
        raise CannotCheck(f"GPU load was not measured: {reason}")
    return "GPU load was sampled while the model ran"
