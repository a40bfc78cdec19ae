"""python direct_call.py FOLDER prints the p50 of a tuned ONNX model, by load.py and without it.

The two take turns call by call, on the one session, so that both meet the same machine.
"""

import json
import statistics
import sys
import time

import numpy as np

CALLS = 300

if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    import load

    model, [tensor] = load.load(), load.TUNED["inputs"]
    image, session = np.random.rand(*tensor["shape"]).astype(np.float32), model._model.session
    calls = {
        "loader": lambda: model({tensor["name"]: image}),
        "direct": lambda: session.run(None, {tensor["inner"]: image}),
    }
    times = {name: [] for name in calls}
    for turn in range(CALLS):
        for name in sorted(calls, reverse=turn % 2):
            start = time.perf_counter()
            calls[name]()
            times[name].append((time.perf_counter() - start) * 1000)
    print(json.dumps({name: statistics.median(ms) for name, ms in times.items()}))
