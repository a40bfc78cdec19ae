"""python direct_call.py FOLDER prints the p50 of a tuned model, by load.py and without it.

The two take turns call by call, on the one loaded model, so that both meet the same machine.
"""

import json
import statistics
import sys
import time

import numpy as np

CALLS = 300


def direct_call(inner, name, image):
    """What a user would write for ONNX Runtime or TFLite, either of which may win."""
    if hasattr(inner, "session"):
        return lambda: inner.session.run(None, {name: image})
    lite = inner.interpreter
    [given], [taken] = lite.get_input_details(), lite.get_output_details()

    def call():
        lite.set_tensor(given["index"], image)
        lite.invoke()
        return lite.get_tensor(taken["index"])

    return call


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    import load

    model, [tensor] = load.load(), load.TUNED["inputs"]
    image = np.random.rand(*tensor["shape"]).astype(np.float32)
    calls = {
        "loader": lambda: model({tensor["name"]: image}),
        "direct": direct_call(model._model, tensor["inner"], image),
    }
    times = {name: [] for name in calls}
    for turn in range(CALLS):
        for name in sorted(calls, reverse=turn % 2):
            start = time.perf_counter()
            calls[name]()
            times[name].append((time.perf_counter() - start) * 1000)
    print(json.dumps({name: statistics.median(ms) for name, ms in times.items()}))
