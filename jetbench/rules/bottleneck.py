"""One answer to "what holds it back?", from a record that has its findings."""

import statistics
from typing import Callable, Optional, Sequence

from jetbench.record import Record, Result, figure
from jetbench.record.frames import share, stage_ms
from jetbench.record.types.details import Bottleneck
from jetbench.record.types.profile import STAGES
from jetbench.rules.model.calls import predict_beside

_BUSY_GPU_PCT = 80
_IDLE_GPU_PCT = 50
_FALLBACK_SHARE = 0.3  # Of a call's time, spent in ops on the CPU.
_BUSY_CORE = 0.8
_MODELS_SHARE = 0.5  # Of a frame.
_WASTED_CALLS = ("model-loaded-in-loop", "retracing", "predict-in-loop")
_MEMORY = ("oom-kill", "gpu-oom", "swap-thrash")
_THROTTLING = ("thermal-throttling", "over-current")
# A tuned folder that is for the GPU refuses to load without it.
_CPU_FORMATS = {"tflite": "TFLite never does", "tuned": "The folder was tuned for the CPU"}
_GPU_LOST = (
    "cpu-only-wheel", "cuda-libs-missing", "wheel-jetpack-mismatch", "docker-no-nvidia-runtime",
    "gpu-device-permission", "gpu-hidden", "no-gpu-found",
)  # fmt: skip


def add_bottleneck(record: Record) -> Record:
    record.details["bottleneck"] = _bottleneck(record)
    return record


def _bottleneck(record: Record) -> Bottleneck:
    """The first explanation that fits. Those that would also make the GPU look busy go first."""
    result = record.results[0]
    explanations: Sequence[Callable[[Record, Result], Optional[Bottleneck]]] = (
        _memory,
        _throttling,
        _around_the_model,
        _lost_gpu,
        _busy_gpu,
        _ops_on_the_cpu,
        _keras_overhead,
        _launch_overhead,
        _no_gpu,
        _in_the_model,
    )
    found = (explain(record, result) for explain in explanations)
    return next(filter(None, found), None) or Bottleneck(
        kind="undecided", evidence=_what_is_known(result)
    )


def _from_findings(record: Record, kind: str, ids: Sequence[str]) -> Optional[Bottleneck]:
    for found in record.findings:
        if found.id in ids and found.fails():
            return Bottleneck(kind=kind, evidence=f"{found.title} ({found.id}).")
    return None


def _memory(record: Record, result: Result) -> Optional[Bottleneck]:
    return _from_findings(record, "memory", _MEMORY)


def _throttling(record: Record, result: Result) -> Optional[Bottleneck]:
    return _from_findings(record, "throttling", _THROTTLING)


def _around_the_model(record: Record, result: Result) -> Optional[Bottleneck]:
    """Whatever the model runs on, it is not the limit while it is the lesser part of a frame."""
    profile = record.details.get("profile")
    if not profile:
        return None
    if profile["keeps_up"]:
        return Bottleneck(kind="source", evidence="It has time to spare before each next frame.")
    wasted = _from_findings(record, "python-overhead", _WASTED_CALLS)
    if share(profile, stage_ms(profile, "model")) >= _MODELS_SHARE:
        return wasted
    stage = max((name for name in STAGES if name != "model"), key=lambda n: stage_ms(profile, n))
    if wasted and stage_ms(profile, "model") > stage_ms(profile, stage):
        return wasted
    evidence = f"Its costliest stage is {stage}, at {share(profile, stage_ms(profile, stage)):.0%}."
    return Bottleneck(kind="program", evidence=evidence)


def _in_the_model(record: Record, result: Result) -> Optional[Bottleneck]:
    profile = record.details.get("profile")
    if not profile:
        return None
    evidence = f"Its calls are {share(profile, stage_ms(profile, 'model')):.0%} of a frame."
    load = f" {_load_in_words(result)}." if _gpu_load_pct(result) >= 0 else ""
    return Bottleneck(kind="model", evidence=evidence + load)


def _gpu_load_pct(result: Result) -> float:
    """While there was work: between frames for a camera, or the later half of a whole program."""
    if "frames" in result.details.get("phases", {}):
        return result.details["phases"]["frames"].get("gpu_load_pct", float("nan"))
    if result.variant == "program":
        loads = [at["gpu_load_pct"] for at in result.details["timeline"] if "gpu_load_pct" in at]
        return statistics.mean(loads[len(loads) // 2 :]) if loads else float("nan")
    duty_pct = result.value("duty_pct") or 100
    return min(figure(result, "gpu_load_pct") * 100 / duty_pct, 100)


def _load_in_words(result: Result) -> str:
    when = "in the later half of the run" if result.variant == "program" else "during the calls"
    when = "during the frames" if "frame_ms" in result.metrics else when
    return f"GPU load was {_gpu_load_pct(result):.0f}% {when}"


def _lost_gpu(record: Record, result: Result) -> Optional[Bottleneck]:
    if result.device == "gpu" or _why_on_the_cpu(record) or result.status != "ok":
        return None
    if result.device == "cpu" and record.board.get("is_jetson"):
        return Bottleneck(
            kind="cpu-fallback",
            evidence="Every op ran on the CPU, because the runtime sees no GPU. "
            "Run `jetbench doctor` to find out why.",
        )
    if result.device is None and _gpu_load_pct(result) > _IDLE_GPU_PCT:
        return None  # A watched program reaches the GPU by some other way.
    return _from_findings(record, "cpu-fallback", _GPU_LOST)


def _why_on_the_cpu(record: Record) -> Optional[str]:
    """Where that is no fault."""
    if record.details.get("method", {}).get("device") == "cpu":
        return "The CPU was asked for"
    return _CPU_FORMATS.get(str(record.details.get("model", {}).get("format")))


def _busy_gpu(record: Record, result: Result) -> Optional[Bottleneck]:
    if result.device != "cpu" and _gpu_load_pct(result) >= _BUSY_GPU_PCT:
        return Bottleneck(kind="gpu", evidence=f"{_load_in_words(result)}.")
    return None


def _cpu_ops_share(result: Result) -> float:
    cpu_ms = sum(op["ms"] for op in result.details["trace"]["ops"] if op["device"] == "cpu")
    return float(min(cpu_ms / figure(result, "latency_p50_ms"), 1))


def _ops_on_the_cpu(record: Record, result: Result) -> Optional[Bottleneck]:
    if result.variant == "program":
        return _from_findings(record, "cpu-fallback", ("op-without-gpu-kernel",))
    if result.device != "gpu" or "trace" not in result.details:
        return None
    if _cpu_ops_share(result) < _FALLBACK_SHARE:
        return None
    worst = next(op for op in result.details["trace"]["ops"] if op["device"] == "cpu")
    share = f"Ops on the CPU took {_cpu_ops_share(result):.0%} of a call"
    return Bottleneck(kind="cpu-fallback", evidence=f"{share}; the costliest is {worst['op']}.")


def _keras_overhead(record: Record, result: Result) -> Optional[Bottleneck]:
    predict = predict_beside(record, result)
    if predict is None:
        return _from_findings(record, "python-overhead", ("predict-in-loop", "retracing"))
    return Bottleneck(
        kind="python-overhead",
        evidence="If it is called with predict(), that takes "
        f"{figure(predict, 'latency_p50_ms'):.1f} ms "
        f"around {figure(result, 'latency_p50_ms'):.2f} ms of work.",
    )


def _launch_overhead(record: Record, result: Result) -> Optional[Bottleneck]:
    if result.device != "gpu" or "trace" not in result.details:
        return None
    busy_cores = figure(result, "cpu_cores") * 100 / (result.value("duty_pct") or 100)
    if not (_gpu_load_pct(result) < _IDLE_GPU_PCT and busy_cores >= _BUSY_CORE):
        return None
    return Bottleneck(
        kind="python-overhead",
        evidence=f"The ops run on the GPU, but are too small to fill it: {_load_in_words(result)}, "
        f"while issuing them kept {busy_cores:.1f} CPU cores busy. Try a larger --batch.",
    )


def _no_gpu(record: Record, result: Result) -> Optional[Bottleneck]:
    if result.device != "cpu" or result.status != "ok":
        return None
    why = _why_on_the_cpu(record) or "The runtime sees no GPU"
    return Bottleneck(
        kind="cpu", evidence=f"{why}; it kept {figure(result, 'cpu_cores'):.1f} CPU cores busy."
    )


def _what_is_known(result: Result) -> str:
    if result.status != "ok":
        return "The measurement did not finish."
    known = [_load_in_words(result) if _gpu_load_pct(result) >= 0 else "GPU load was not measured"]
    if "trace" in result.details and "layers" not in result.details.get("graph", {}):
        known.append(f"ops on the CPU took {_cpu_ops_share(result):.0%} of a call")
    return f"{', and '.join(known)}."
