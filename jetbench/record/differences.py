"""What differs between two runs, of all that bears on speed.

A fact that either run could not read is left out: it is not known to have changed.
"""

from typing import Any, Dict, Iterator, List, Optional, Tuple

from jetbench.record.result import Facts
from jetbench.record.run import Record

_Pair = Tuple[str, Optional[str], Optional[str]]  # What, before and after.

# The likeliest causes come first.
_FACTS = {
    "protobuf backend": "stack.protobuf.backend",
    "power mode": "board.power_mode.name",
    "clocks pinned": "board.clocks_pinned",
    "CPU cores online": "board.clocks.cores_online",
    "board": "board.name",
    "L4T": "board.l4t",
    "TensorFlow": "stack.tensorflow.version",
    "TensorFlow built with CUDA": "stack.tensorflow.is_cuda_build",
    "container image": "details.image",
    "in a container": "board.in_container",
    "CUDA": "stack.cuda.version",
    "cuDNN": "stack.cudnn.version",
    "TensorRT": "stack.tensorrt.version",
    "protobuf": "stack.protobuf.version",
    "Keras": "stack.keras.version",
    "numpy": "stack.numpy.version",
    "Python": "stack.python.version",
    "architecture": "stack.python.machine",
}
_DISTURBANCES = {
    "throttling": "throttling",
    "over_current": "over-current alarms",
    "busy_processes": "background load",
}
_HASH_SHOWN = 12


def differences(before: Record, after: Record) -> List[Facts]:
    """A list of {"what", "before", "after"}, all text."""
    pairs = [
        *((what, _fact(before, path), _fact(after, path)) for what, path in _FACTS.items()),
        ("CPU clock limit", _cpu_limit(before), _cpu_limit(after)),
        ("GPU clock limit", _gpu_limit(before), _gpu_limit(after)),
        *_models(before, after),
        *_variables(before, after),
        *_disturbances(before, after),
    ]
    return [
        {"what": what, "before": old, "after": new}
        for what, old, new in pairs
        if old is not None and new is not None and old != new
    ]


def _at(facts: Any, path: str) -> Any:
    """None where a record from a file holds anything else than the tables expected."""
    for key in path.split("."):
        facts = facts.get(key) if isinstance(facts, dict) else None
    return facts


def _fact(record: Record, path: str) -> Optional[str]:
    value = _at(vars(record), path)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else str(value)


def _cpu_limit(record: Record) -> Optional[str]:
    limits = [_at(cpu, "max_khz") for cpu in _items(_at(record.board, "clocks.cpus"))]
    known = [limit for limit in limits if isinstance(limit, int)]
    return f"{max(known) / 1e3:.0f} MHz" if known else None


def _gpu_limit(record: Record) -> Optional[str]:
    limit = _at(record.board, "clocks.gpu.max_hz")
    return f"{limit / 1e6:.0f} MHz" if isinstance(limit, int) else None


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
        models.setdefault(result.model, {"model file": file, "device": result.device})
    return models


def _variables(before: Record, after: Record) -> Iterator[_Pair]:
    old, new = before.stack.get("environment"), after.stack.get("environment")
    if isinstance(old, dict) and isinstance(new, dict):
        for name in sorted({*old, *new}):
            yield name, str(old.get(name, "not set")), str(new.get(name, "not set"))


def _disturbances(before: Record, after: Record) -> Iterator[_Pair]:
    """No two disturbed runs are alike, so only a disturbed one and a quiet one differ."""
    for kind, what in _DISTURBANCES.items():
        old, new = _disturbance(before, kind), _disturbance(after, kind)
        if "none" in (old, new):
            yield what, old, new


def _disturbance(record: Record, kind: str) -> Optional[str]:
    trials = [each for result in record.results for each in _items(result.details.get("events"))]
    if not trials or _at(record.details, f"telemetry.unknown.{kind}"):
        return None
    events = [trial[kind] for trial in trials if _at(trial, kind)]
    if not events:
        return "none"
    share = f"in {len(events)} of {len(trials)} trials"
    names = {str(_at(process, "name")) for event in events for process in _items(event)}
    return f"{', '.join(sorted(names))} {share}".lstrip()


def _items(value: Any) -> List[Any]:
    return value if isinstance(value, list) else []
