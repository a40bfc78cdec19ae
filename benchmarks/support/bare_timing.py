"""Times an image model as one would without jetbench: in a plain loop, or under LoadGen.

python bare_timing.py SAVED_MODEL SECONDS MARK [LOADGEN_FOLDER] makes the file MARK once it is warm.
"""

import json
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import numpy as np
import tensorflow as tf

WARM_UP_CALLS = 20


def main(path: str, seconds: float, mark: Path, under_loadgen: bool) -> None:
    tf.add(1.0, 1.0).numpy()  # Starts the device, which is no part of a load.
    start = time.perf_counter()
    model = tf.saved_model.load(path)
    figures = {"load_s": time.perf_counter() - start}
    signature = model.signatures["serving_default"]
    [name] = signature.structured_input_signature[1]  # By position, a call takes a detour of 1 ms.
    image = np.random.rand(1, 224, 224, 3).astype(np.float32)

    def call() -> Any:
        return [output.numpy() for output in signature(**{name: tf.constant(image)}).values()]

    for _ in range(WARM_UP_CALLS):
        call()
    mark.touch()
    if under_loadgen:
        figures["latency_p90_ms"] = loadgen_p90_ms(call, seconds)
    else:
        figures["latency_p50_ms"] = loop_p50_ms(call, seconds)
    print(json.dumps(figures))


def loop_p50_ms(call: Callable[[], Any], seconds: float) -> float:
    latencies, end = [], time.perf_counter() + seconds
    while time.perf_counter() < end:
        start = time.perf_counter()
        call()
        latencies.append(time.perf_counter() - start)
    return statistics.median(latencies) * 1000


def loadgen_p90_ms(call: Callable[[], Any], seconds: float) -> float:
    import mlperf_loadgen as loadgen

    def answer(samples: Any) -> None:
        for sample in samples:
            call()
            loadgen.QuerySamplesComplete([loadgen.QuerySampleResponse(sample.id, 0, 0)])

    settings = loadgen.TestSettings()
    settings.scenario = loadgen.TestScenario.SingleStream
    settings.mode = loadgen.TestMode.PerformanceOnly
    settings.min_duration_ms = int(seconds * 1000)
    settings.min_query_count = 100
    system = loadgen.ConstructSUT(answer, lambda: None)
    library = loadgen.ConstructQSL(1, 1, lambda _: None, lambda _: None)
    logging = loadgen.LogSettings()
    logging.enable_trace = False
    with tempfile.TemporaryDirectory() as folder:
        logging.log_output.outdir = folder
        loadgen.StartTestWithLogSettings(system, library, settings, logging)
        summary = Path(folder, "mlperf_log_summary.txt").read_text()
    loadgen.DestroyQSL(library)
    loadgen.DestroySUT(system)
    (nanoseconds,) = re.findall(r"^90\.00 percentile latency \(ns\)\s*: (\d+)", summary, re.M)
    return int(nanoseconds) / 1e6


if __name__ == "__main__":
    sys.path += sys.argv[4:]
    main(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]), bool(sys.argv[4:]))
