"""What stood between tuning and a better result."""

from jetbench.causes import finding
from jetbench.record import Holds, Record, figure
from jetbench.rules.registry import Outcome, rule

_WORTH_ANOTHER_RUN = 1.2  # One process is too noisy to show less.


def _winner(record: Record) -> bool:
    return "winner" in record.details["tuning"]


@rule("no-gpu-candidate", Holds.TUNING)
def the_gpu_took_part(record: Record) -> Outcome:
    """On a Jetson, at least one candidate ran on the GPU."""
    if not (_winner(record) and record.board.get("is_jetson")):
        return None
    if any(result.device == "gpu" and result.metrics for result in record.results):
        return "a candidate ran on the GPU"
    return finding("no-gpu-candidate", "Every figure here is for the CPU.")


@rule("accuracy-unproven", Holds.TUNING)
def inputs_can_prove_a_candidate(record: Record) -> Outcome:
    """The original's outputs respond to the inputs that candidates are checked on."""
    doubt = record.details["tuning"].get("doubt")
    return (
        finding("accuracy-unproven", f"No candidate was tried, since {doubt}.") if doubt else None
    )


@rule("reduced-precision-held-back", Holds.TUNING, when=_winner)
def nothing_faster_lacked_real_inputs(record: Record) -> Outcome:
    """No candidate lost only for want of real inputs."""
    bar = _WORTH_ANOTHER_RUN * figure(record.results[0], "speedup")
    for result in record.results:
        if result.details.get("held_back") and figure(result, "speedup") >= bar:
            evidence = (
                f"Timed once, {result.variant} was {figure(result, 'speedup'):.1f} times as fast."
            )
            return finding("reduced-precision-held-back", evidence)
    return None


@rule("tflite-cpu-only", Holds.TUNING)
def the_winner_can_use_the_gpu(record: Record) -> Outcome:
    """The winner is not TFLite, which leaves the GPU idle."""
    if not _winner(record) or record.results[0].details["runtime"] != "tflite":
        return None
    return finding(
        "tflite-cpu-only",
        "The winner is a TFLite model, so it runs on the CPU.",
        fix="Nothing, unless your program needs those cores. Then tune again with --device gpu.",
    )


@rule("no-mode-meets-latency", Holds.POWER_MODES)
def a_mode_is_fast_enough(record: Record) -> Outcome:
    """Some power mode keeps the model within the latency limit."""
    modes, limit = record.details["power_modes"], record.details["max_latency_ms"]
    latencies = [mode["latency_p50_ms"] or 0 for mode in modes if mode["status"] == "ok"]
    if not latencies or any(mode["chosen"] for mode in modes):
        return None
    evidence = f"The limit is {limit:g} ms, and the best is {min(latencies):.3g} ms."
    return finding("no-mode-meets-latency", evidence)
