"""Boils one trial down to its figures, so that its raw timings need not be kept."""

from typing import Dict, NamedTuple, Optional, cast

from jetbench.launch import Trial
from jetbench.measure.call_figures import call_figures, over_time, quantiles
from jetbench.record.types.result import Figures, ResultDetails
from jetbench.record.types.telemetry import Events
from jetbench.telemetry import Monitor

_TIMED_PHASES = ("import", "device", "load", "first_call")
_SAMPLED_PHASES = (*_TIMED_PHASES, "warm_up", "calls")
_COPIED_REPORTS = ("provider", "inputs", "samples", "warm_up_ms", "accuracy", "input_keys")


class Reading(NamedTuple):
    figures: Figures
    styles: Dict[str, Figures]  # For the other ways of calling a Keras model.
    style_errors: Dict[str, str]
    phases: Dict[str, Figures]  # Telemetry.
    events: Events
    device: Optional[str]
    batch: Optional[int]
    details: ResultDetails
    started_alone: bool = True


def memory_mib(figures: Figures, device: Optional[str]) -> float:
    """RSS can miss what a GPU holds."""
    return max(figures["peak_rss_mib"], figures["memory_drop_mib"] if device == "gpu" else 0)


def read_trial(
    trial: Trial, monitor: Monitor, idle_mw: Optional[float], tally: Optional[str] = None
) -> Reading:
    """With a `tally`, the latencies are of those calls, and the board's figures of its own."""
    reports = trial.reports
    batch = reports.get("batch", 1)
    figures = _startup_figures(trial)
    details = cast(
        ResultDetails, {k: reports[k] for k in _COPIED_REPORTS if reports.get(k) is not None}
    )
    phases = {
        name: monitor.summary(*trial.phases[name])
        for name in _SAMPLED_PHASES
        if name in trial.phases
    }
    if "calls" in reports:
        calls = reports["tallies"][tally] if tally else reports["calls"]
        figures.update(call_figures(calls, batch), **phases["calls"])
        figures.update(_energy_figures(trial, monitor, idle_mw))
        details.update({"calls_per_process": calls["count"], "over_time": over_time(calls)})
        details["latency_quantiles_ms"] = quantiles(calls)
    details["timeline"] = monitor.timeline(trial.started, trial.ended, points=60)
    details["phase_times"] = {
        name: [round(moment - trial.started, 3) for moment in phase]
        for name, phase in trial.phases.items()
    }
    styles = reports.get("styles", {})
    return Reading(
        figures,
        {name: call_figures(calls, batch) for name, calls in styles.items() if "count" in calls},
        {name: calls["error"] for name, calls in styles.items() if "error" in calls},
        phases,
        monitor.events(
            *trial.phases.get("orders" if tally else "calls", (trial.started, trial.ended))
        ),
        reports.get("device"),
        reports.get("batch"),
        details,
    )


def _startup_figures(trial: Trial) -> Figures:
    phases, reports = trial.phases, trial.reports
    figures = {f"{name}_s": phases[name].seconds for name in _TIMED_PHASES if name in phases}
    parts = reports["load_parts_s"]
    if parts:
        figures.update((f"load_{part}_s", seconds) for part, seconds in parts.items())
        figures["load_build_s"] = figures["load_s"] - sum(parts.values())
    if "first_call" in phases:
        figures["ready_s"] = phases["first_call"].end - trial.started - phases["inputs"].seconds
    for name in ("load_protobuf_s", "protobuf_s", "peak_rss_mib", "memory_drop_mib"):
        if reports.get(name) is not None:
            figures[name] = reports[name]
    return figures


def _energy_figures(trial: Trial, monitor: Monitor, idle_mw: Optional[float]) -> Figures:
    power_mw = monitor.steady_power_mw(*trial.phases["calls"])
    if power_mw is None:
        return {}
    calls = trial.reports["calls"]
    seconds_a_call = calls["elapsed_s"] / calls["count"]
    figures = {"power_mw": power_mw, "energy_per_call_mj": power_mw * seconds_a_call}
    if idle_mw is not None:
        figures["energy_above_idle_mj"] = (power_mw - idle_mw) * seconds_a_call
    return figures
