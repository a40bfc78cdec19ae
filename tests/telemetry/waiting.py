import time


def wait_until(condition, limit_s=20):
    deadline = time.monotonic() + limit_s
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def next_window(monitor, metric="ram_used_mib"):
    """From now until a sample with this figure has come."""
    start = time.monotonic()
    wait_until(lambda: metric in monitor.summary(start, time.monotonic()))
    return start, time.monotonic()
