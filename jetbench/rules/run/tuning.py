"""What stood between tuning and a better result."""

from jetbench.causes import finding
from jetbench.record import Holds, Record, figure, quantity
from jetbench.record.commands import command_line
from jetbench.rules.registry import Outcome, rule

_USEFUL_SCORE = 0.05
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


@rule("accuracy-unproven", Holds.PREPARATION)
def inputs_can_prove_an_engine(record: Record) -> Outcome:
    """The original's outputs respond to the inputs that go to the board."""
    doubt = record.details["preparation"].get("doubt")
    if not doubt:
        return None
    fix = "Prepare it again, with --input that the model responds to."
    return finding("accuracy-unproven", f"No engine can be checked, since {doubt}.", fix=fix)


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
        if result.details.get("held_back") and result.status == "skipped":
            return finding("reduced-precision-held-back", f"{result.variant} was not built.")
        if result.details.get("held_back") and figure(result, "speedup") >= bar:
            evidence = (
                f"Timed once, {result.variant} was {figure(result, 'speedup'):.1f} times as fast."
            )
            return finding("reduced-precision-held-back", evidence)
    return None


@rule("fixed-input-shape", Holds.TUNING, when=_winner)
def the_winner_takes_every_shape(record: Record) -> Outcome:
    """The tuned folder takes every size and batch that the original does."""
    shapes = record.results[0].details.get("fixed_shapes", {})
    listed = "; ".join(
        f"{name} only as [{', '.join('any' if size is None else str(size) for size in sizes)}]"
        for name, sizes in shapes.items()
    )
    return finding("fixed-input-shape", f"It takes {listed}.") if shapes else None


@rule("frame-rate-missed", Holds.TUNING, when=_winner)
def the_winner_keeps_the_rate(record: Record) -> Outcome:
    """With --fps, some candidate keeps that rate."""
    fps, rate = record.details["tuning"].get("fps"), figure(record.results[0], "throughput_per_s")
    if fps and rate < fps:
        return finding("frame-rate-missed", f"The best does {rate:.3g} a second, not {fps:g}.")
    return None


@rule("export-wastes-work", Holds.TUNING, when=_winner)
def nothing_unread_is_computed(record: Record) -> Outcome:
    """A split detector neither suppresses from a score near 0 nor returns raw outputs."""
    tuning = record.details["tuning"]
    if not record.results[0].details.get("split"):
        return None
    lowest, raw = tuning["split"].get("lowest_score"), tuning.get("raw_outputs", {})
    wastes, options = [], []
    if lowest is not None and lowest < _USEFUL_SCORE and "min_score" not in tuning:
        wastes.append(f"suppresses from a score of {max(lowest, 0):.1g}")
        options += ["--min-score", "0.3"]
    if raw:
        size = quantity("_mib", sum(raw.values()) / 2**20)
        wastes.append(f"returns {size} a call in {' and '.join(raw)}")
        options += [word for n in tuning["outputs"] if n not in raw for word in ("--output", n)]
    if not wastes:
        return None
    fix = f"If your program can do without, tune again with:\n{command_line(*options)}"
    return finding("export-wastes-work", f"It {', and '.join(wastes)}.", fix=fix)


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
