"""The least that a command's record holds, which is what chooses its rules."""

from jetbench.record import Metric, Record, Result

METHOD = {"cold": False, "fps": None, "device": None}


def record_from(command, **facts):
    record = Record(command, **facts)
    if command in ("load-time", "infer"):
        record.details = {"model": {"format": "saved_model"}, "method": METHOD, **record.details}
        figure = "latency_p50_ms" if command == "infer" else "load_s"
        record.results = record.results or [Result("m", "signature", metrics={figure: Metric(1)})]
    if command == "watch":
        record.details["exit_status"] = 0
    return record
