"""The same work in each frame, in proportion to SCALE, with a capture, a model and an output."""

import json
import os
import time

import cv2
import numpy as np
import onnxruntime
import stopwatch

SETTLED_FRAME = 1000
PROCESSES = {"own": os.getpid(), "parent": os.getppid()}


def peak_mib(pid):
    with open(f"/proc/{pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def present_mib(pid):
    """Its peak starts anew, since that of a start-up would hide a growth."""
    with open(f"/proc/{pid}/clear_refs", "w") as control:
        control.write("5")
    return peak_mib(pid)


os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # Cores differ by more than the target.
scale, calls = float(os.environ["SCALE"]), int(os.environ.get("CALLS", "3"))
logs = bool(os.environ.get("LOGS"))
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(stopwatch.MODELS + "/tiny.onnx", options)
picture = np.random.RandomState(0).rand(32, 32, 3).astype(np.float32)
settled_mib = {}
counted, seconds, last = 0, 0.0, time.perf_counter()
for frame in stopwatch.frames():
    dot = cv2.imread(stopwatch.MODELS + "/dot.bmp")
    for _ in range(round(40 * scale)):
        x = cv2.blur(picture, (9, 9))
    session.run(None, {"x": x})
    total = sum(index * index for index in range(round(20000 * scale)))
    cv2.imencode(".bmp", dot)
    if logs:  # On some CPUs, any varied Python slows the tight loop above, and the agent is such.
        json.dumps({"file": os.path.normpath("in/../dot"), "box": [1, 2.5, None]}, indent=1)
    if calls == 5:
        session.run(None, {"x": picture})
        time.sleep(0)
    if frame == 1:
        open(stopwatch.RESULT + ".began", "w").close()
    if frame == SETTLED_FRAME:
        settled_mib = {whose: present_mib(pid) for whose, pid in PROCESSES.items()}
    now = time.perf_counter()
    if frame > 1 and now - last < 0.095:  # A longer one had to wait for its turn.
        counted, seconds = counted + 1, seconds + now - last
    last = now
growth_mib = {whose: peak_mib(PROCESSES[whose]) - mib for whose, mib in settled_mib.items()}
stopwatch.save(frame_ms=1000 * seconds / counted, growth_mib=growth_mib)
