"""What the timed calls show."""

import shlex
from typing import Optional

from jetbench.causes import finding
from jetbench.record import Holds, Record, Result, figure, headline, headlines
from jetbench.record.rates import keeps_rate, why_frames_drop
from jetbench.rules.growth import DRIFT_PCT, GROWTH_MIB, ends_above_its_start, grows_throughout
from jetbench.rules.registry import CannotCheck, Outcome, rule

_COSTLY_PREDICT_RATIO = 2.0


def predict_beside(record: Record, result: Optional[Result]) -> Optional[Result]:
    """predict() at the same batch size, if it costs far more than the model."""
    for other in record.results:
        if result and (other.variant, other.batch) == ("predict", result.batch):
            ratio = figure(other, "latency_p50_ms") / figure(result, "latency_p50_ms")
            return other if ratio >= _COSTLY_PREDICT_RATIO else None
    return None


@rule("predict-in-loop", Holds.CALLS)
def predict_costs_little(record: Record) -> Outcome:
    """Keras's predict() takes less than twice as long as the model itself."""
    result = headline(record)
    predict = predict_beside(record, result)
    if not (result and predict):
        return None
    slow, fast = figure(predict, "latency_p50_ms"), figure(result, "latency_p50_ms")
    inputs = result.details["inputs"]
    specs = ", ".join(f"tf.TensorSpec({each['declared']}, tf.{each['dtype']})" for each in inputs)
    each_name = ["x"] if len(inputs) == 1 else [f"x{n}" for n in range(len(inputs))]
    names = ", ".join(each_name)
    packed = names if len(inputs) == 1 else f"[{names}]"
    if "input_keys" in result.details:
        pairs = zip(result.details["input_keys"], each_name)
        packed = "{" + ", ".join(f"{key!r}: {name}" for key, name in pairs) + "}"
    return finding(
        "predict-in-loop",
        f"model.predict() takes {slow:.1f} ms a call, and the same model in one tf.function "
        f"{fast:.2f} ms: {slow / fast:.0f} times less.",
        severity="warning",  # Whether the user's own program calls predict() is not known here.
        cost_s=slow - fast,
        fix="If your program calls predict() for each frame, define this once and call it:\n"
        f"    @tf.function(input_signature=[{specs}])\n"
        f"    def infer({names}):\n"
        f"        return model({packed}, training=False)",
    )


@rule("input-shape-guessed", Holds.MODEL)
def shapes_are_known(record: Record) -> Outcome:
    """No input size had to be guessed."""
    result = headline(record)
    guessed = (
        [each for each in result.details.get("inputs", []) if each["guessed"]] if result else []
    )
    if not guessed:
        return None
    used = ", ".join(f"{each['name']} as {each['shape']}" for each in guessed)
    options = " ".join(
        "--shape " + shlex.quote(f"{each['name']}={','.join(map(str, each['shape'] or []))}")
        for each in guessed
    )
    return finding(
        "input-shape-guessed",
        f"The model leaves sizes open, and was given {used}.",
        fix=f"Give real inputs with --input, or put the real sizes in:\n    {options}",
    )


@rule("latency-drift", Holds.CALLS)
def latency_holds(record: Record) -> Outcome:
    """In a long run, the last calls are as quick as the first."""
    for result in headlines(record):
        windows = [window["latency_p50_ms"] for window in result.details.get("over_time", [])]
        drift_pct = _least(result, "latency_drift_pct")
        if drift_pct >= DRIFT_PCT and ends_above_its_start(windows):
            evidence = f"Calls in the last quarter of the run were {drift_pct:.0f}% slower."
            return finding("latency-drift", evidence)
    return None


@rule("memory-growth", Holds.CALLS)
def memory_holds(record: Record) -> Outcome:
    """In a long run, memory does not keep growing."""
    for result in headlines(record):
        sizes = [window["rss_mib"] for window in result.details.get("over_time", [])]
        growth_mib = _least(result, "rss_growth_mib")
        if growth_mib >= GROWTH_MIB and grows_throughout(sizes, growth_mib):
            calls = result.details["calls_per_process"]
            return finding("memory-growth", f"It grew {growth_mib:.0f} MiB in {calls} calls.")
    return None


def _least(result: Result, metric: str) -> float:
    """The lowest figure that any process gave, so that one disturbed process raises no alarm."""
    if metric not in result.metrics:
        return float("nan")
    return float(min(trial[metric] for trial in result.details["trials"]))


@rule("frames-dropped", Holds.CALLS)
def keeps_up(record: Record) -> Outcome:
    """At a fixed frame rate, nearly every frame is processed."""
    fps = record.details["method"]["fps"]
    for result in headlines(record):
        if fps and "dropped_frames_pct" in result.metrics and not keeps_rate(result, fps):
            return finding("frames-dropped", why_frames_drop(result, fps))
    return None


@rule("tflite-cpu-only", Holds.CALLS | Holds.INSPECTION)
def runtime_can_use_the_gpu(record: Record) -> Outcome:
    """On a Jetson, the model is in a form that can use the GPU."""
    if record.details["model"]["format"] == "tflite":
        return finding("tflite-cpu-only", "This is a TFLite file, so it runs on the CPU.")
    return None


@rule("placement", Holds.CALLS)
def placement_was_traced(record: Record) -> Outcome:
    """A traced run shows on which device each op ran."""
    result = headline(record)
    if result is None:
        return None
    if "trace" not in result.details:
        raise CannotCheck(result.details.get("trace_error", "the ops were not traced"))
    if result.device != "gpu":
        raise CannotCheck("no GPU was in use, so the trace cannot show which ops would leave it")
    on_gpu = sum(op["count"] for op in result.details["trace"]["ops"] if op["device"] == "gpu")
    return f"{on_gpu} ops ran on the GPU"
