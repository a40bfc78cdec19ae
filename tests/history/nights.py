"""Runs to store, made without measuring."""

from jetbench.history.runs import Series, new_run_id, stored_run_of
from jetbench.history.store import open_store
from jetbench.record import Metric, Record, Result

LOAD = Series("detector", "signature", "gpu", 1, "load_s")


def night(load_s, day=1, board="robot-1", model="detector", mode="MAXN", kind="Nano", **details):
    trials = [{"load_s": load_s * factor} for factor in (0.99, 1.0, 1.01)]
    result = Result(model, "signature", device="gpu", batch=1, details={"trials": trials})
    result.metrics = {"load_s": Metric(load_s)}
    record = Record("run", board={"name": kind, "power_mode": {"name": mode}}, results=[result])
    record.details = {"run": new_run_id(), "board_id": board, "verdict": "same", **details}
    record.started = f"2025-03-{day:02}T02:00:00Z"
    return stored_run_of(record)


def filled(path, runs):
    with open_store(str(path), create=True) as store:
        store.add(runs)
    return path


def runs_in(path):
    with open_store(str(path)) as store:
        return list(store.runs())
