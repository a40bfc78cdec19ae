"""What differs between two runs, of all that bears on speed.

A fact that either run could not read is left out: it is not known to have changed.
"""

from typing import Any, Dict, Iterator, List, Mapping, Optional, Tuple

from jetbench.record.headlines import events_of
from jetbench.record.run import Record
from jetbench.record.types.history import Change

_Pair = Tuple[str, object, object]  # What, before and after.
_DISTURBANCES = {
    "throttling": "throttling",
    "over_current": "over-current alarms",
    "busy_processes": "background load",
}
_HASH_SHOWN = 12


def differences(before: Record, after: Record) -> List[Change]:
    old, new = _facts(before), _facts(after)
    return changes_among(
        *((what, old[what], new[what]) for what in old),
        *_models(before, after),
        *_variables(before, after),
        *_disturbances(before, after),
    )


def changes_among(*pairs: _Pair) -> List[Change]:
    def text(value: object) -> str:
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)

    return [
        Change(what=what, before=text(old), after=text(new))
        for what, old, new in pairs
        if old is not None and new is not None and old != new
    ]


def _facts(record: Record) -> Dict[str, object]:
    """The likeliest causes come first."""
    board, stack = record.board, record.stack
    clocks, tensorflow = board.get("clocks", {}), stack.get("tensorflow", {})
    cpu_khz = max((cpu.get("max_khz", 0) for cpu in clocks.get("cpus", [])), default=0)
    gpu_hz = clocks.get("gpu", {}).get("max_hz")
    return {
        "protobuf backend": stack.get("protobuf", {}).get("backend"),
        "power mode": board.get("power_mode", {}).get("name"),
        "clocks pinned": board.get("clocks_pinned"),
        "CPU cores online": clocks.get("cores_online"),
        "board": board.get("name"),
        "L4T": board.get("l4t"),
        "TensorFlow": tensorflow.get("version"),
        "TensorFlow built with CUDA": tensorflow.get("is_cuda_build"),
        "container image": record.details.get("image"),
        "in a container": board.get("in_container"),
        "CUDA": stack.get("cuda", {}).get("version"),
        "cuDNN": stack.get("cudnn", {}).get("version"),
        "TensorRT": stack.get("tensorrt", {}).get("version"),
        "protobuf": stack.get("protobuf", {}).get("version"),
        "Keras": stack.get("keras", {}).get("version"),
        "numpy": stack.get("numpy", {}).get("version"),
        "Python": stack.get("python", {}).get("version"),
        "architecture": stack.get("python", {}).get("machine"),
        "CPU clock limit": f"{cpu_khz / 1e3:.0f} MHz" if cpu_khz else None,
        "GPU clock limit": f"{gpu_hz / 1e6:.0f} MHz" if gpu_hz else None,
    }


def _models(before: Record, after: Record) -> Iterator[_Pair]:
    """Models are matched by name, unless each run has just one."""
    old, new = _model_facts(before), _model_facts(after)
    is_single = len(old) == len(new) == 1
    for old_name, new_name in zip(old, new) if is_single else zip(old, old):
        for what, value in old[old_name].items():
            title = what if is_single else f"{what} of {old_name}"
            yield title, value, new.get(new_name, {}).get(what)


def _model_facts(record: Record) -> Dict[str, Dict[str, Optional[str]]]:
    models: Dict[str, Dict[str, Optional[str]]] = {}
    for result in record.results:
        digest = result.details.get("model_sha256")
        file = f"sha256 {str(digest)[:_HASH_SHOWN]}" if digest else None
        facts = {"model file": file, "device": result.device}
        if "trtexec" in result.details:  # A log tells what a board and a stack otherwise would.
            run = result.details["trtexec"]
            facts["precision allowed"] = run.get("precision")
            facts["TensorRT"], facts["GPU"] = run.get("version"), run.get("gpu")
        models.setdefault(result.model, facts)
    return models


def _variables(before: Record, after: Record) -> Iterator[_Pair]:
    old, new = before.stack.get("environment"), after.stack.get("environment")
    if old is not None and new is not None:
        for name in sorted({*old, *new}):
            yield name, old.get(name, "not set"), new.get(name, "not set")


def _disturbances(before: Record, after: Record) -> Iterator[_Pair]:
    """No two disturbed runs are alike, so only a disturbed one and a quiet one differ."""
    for kind, what in _DISTURBANCES.items():
        old, new = _disturbance(before, kind), _disturbance(after, kind)
        if "none" in (old, new):
            yield what, old, new


def _disturbance(record: Record, kind: str) -> Optional[str]:
    trials: List[Mapping[str, Any]] = [*events_of(record)]
    if not trials or kind in record.details.get("telemetry", {}).get("unknown", {}):
        return None
    events = [trial[kind] for trial in trials if trial.get(kind)]
    if not events:
        return "none"
    names = {str(each.get("name")) for event in events if isinstance(event, list) for each in event}
    return f"{', '.join(sorted(names))} in {len(events)} of {len(trials)} trials".lstrip()


def changes_for(model: str, before: Optional[Record], after: Optional[Record]) -> List[Change]:
    """Nothing is known of a run without a record."""
    if before is None or after is None:
        return []
    old, new = _of_model(before, model), _of_model(after, model)
    changes = differences(old, new)
    for change in changes:
        if change["what"] == "model file":
            change["what"] += f" of {model}"
    was, now = (
        each.results[0].details.get("settings", {}) if each.results else {} for each in (old, new)
    )
    return changes + changes_among(
        *((f"{name} of {model}", _set_to(was[name]), _set_to(now.get(name))) for name in was)
    )


def _set_to(setting: Optional[str]) -> Optional[str]:
    return "not set" if setting == "None" else setting


def changes_since(
    model: str, first: Optional[Record], latest: Optional[Record], now: Record
) -> List[Change]:
    """Against a baseline's latest run; but its model is that of its first."""
    since_latest = [each for each in changes_for(model, latest, now) if not _is_of_a_file(each)]
    return [*since_latest, *filter(_is_of_a_file, changes_for(model, first, now))]


def _is_of_a_file(change: Change) -> bool:
    return change["what"].startswith("model file")


def is_lasting(change: Change) -> bool:
    """Whether it is neither a model's file nor something that passes."""
    return not (_is_of_a_file(change) or change["what"] in _DISTURBANCES.values())


def _of_model(record: Record, model: str) -> Record:
    part = record.of_model(model)
    part.details = record.details  # The image is the whole run's.
    return part
