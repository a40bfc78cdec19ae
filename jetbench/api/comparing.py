"""Says whether B is slower than A."""

import os
from typing import Any, Dict, Mapping, Optional

from jetbench.api.arguments import path_text
from jetbench.api.bench import bench_of
from jetbench.comparison.live import Side, compare_live
from jetbench.comparison.question import DEFAULT_THRESHOLD_PCT, Question
from jetbench.comparison.saved import Saved, compare_saved
from jetbench.errors import InputError
from jetbench.measure.settings import Settings
from jetbench.record import Record
from jetbench.record.files import Path
from jetbench.record.reading import read_record
from jetbench.runtimes.catalogue import recognise
from jetbench.stack import find_python


def compare(
    a: Path,
    b: Optional[Path] = None,
    *,
    metric: Optional[str] = None,
    threshold_pct: float = DEFAULT_THRESHOLD_PCT,
    python_a: Optional[Path] = None,
    python_b: Optional[Path] = None,
    env_a: Optional[Mapping[str, str]] = None,
    env_b: Optional[Mapping[str, str]] = None,
    **options: Any,
) -> Record:
    """Compare two models or saved records, or one model in two interpreters or environments."""
    question = Question(metric, threshold_pct).checked()
    per_side = {"python_a": python_a, "python_b": python_b, "env_a": env_a, "env_b": env_b}
    if b is None and not any(per_side.values()):
        raise InputError(
            "Give a second model or record, or what differs for B: --python-b EXE or "
            "--env-b NAME=VALUE."
        )
    paths = [os.fspath(a), os.fspath(a if b is None else b)]
    saved = [Saved(path, read_record(path)) for path in paths if _is_record(path)]
    models = [recognise(path) for path in paths if not _is_record(path)]
    if saved and models:
        raise InputError(
            f"{saved[0].path} is a record and {models[0].path} is a model. Give two of a kind; "
            "`jetbench infer MODEL --save FILE` makes a record."
        )
    if saved:
        _refuse_measuring({**per_side, **options})
        return compare_saved(saved[0], saved[1], question)
    bench = bench_of(**options)
    sides = [
        Side(model, find_python(path_text(python)) if python else bench.python, _checked(env))
        for model, python, env in zip(models, (python_a, python_b), (env_a, env_b))
    ]
    bench.python = sides[1].python  # Where telemetry looks for its libraries.
    return compare_live(sides[0], sides[1], question, bench)


def _is_record(path: str) -> bool:
    """No model format starts with a brace."""
    if path.lower().endswith(".json") and not os.path.isdir(path):
        return True
    try:
        with open(path, "rb") as file:
            return file.read(1) == b"{"
    except OSError:
        return False


def _refuse_measuring(options: Dict[str, Any]) -> None:
    usual = Settings()._asdict()
    given = [
        name
        for name, value in options.items()
        if value and value != usual.get(name) and name not in ("observer", "silence")
    ]
    if given:
        raise InputError(
            f"Saved records are compared as they were measured, so {', '.join(given)} cannot "
            "apply. To measure anew, give the models."
        )


def _checked(environment: Optional[Mapping[str, str]]) -> Mapping[str, str]:
    for name, value in (environment or {}).items():
        if not name.isidentifier() or not isinstance(value, str) or "\0" in value:
            raise InputError(f"{name!r} cannot be set to {value!r} in an environment.")
    return environment or {}
