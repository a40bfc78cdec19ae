"""python direct_engine_call.py FOLDER prints the p50 of load.py, and of the bare calls."""

import json
import statistics
import sys
import time

import numpy as np

CALLS = 3000

if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    import load

    model, [tensor] = load.load(), load.TUNED["inputs"]
    feed = {tensor["name"]: np.random.rand(*tensor["shape"]).astype(np.float32)}
    outputs, inner = model(feed), model._model
    copy, addresses = load.runtime_module("cuda_memory").cuda_runtime().cudaMemcpy, inner._addresses
    [image] = feed.values()
    upload = (addresses[inner._inputs[0].place], image.ctypes.data, image.nbytes, 1)
    downloads = [
        (outputs[each.name].ctypes.data, addresses[each.place], outputs[each.name].nbytes, 2)
        for each in inner._outputs
    ]

    def direct():
        copy(*upload)
        inner.context.execute_v2(addresses)
        for each in downloads:
            copy(*each)

    calls = {"loader": lambda: model(feed), "direct": direct}
    times = {name: [] for name in calls}
    for turn in range(CALLS):
        for name in sorted(calls, reverse=turn % 2):
            start = time.perf_counter()
            calls[name]()
            times[name].append((time.perf_counter() - start) * 1000)
    print(json.dumps({name: statistics.median(ms) for name, ms in times.items()}))
