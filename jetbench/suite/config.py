"""A suite, as its config describes it. docs/config.md lists the keys."""

import os
from typing import Any, Callable, Dict, List, Mapping, NamedTuple, Optional, Sequence, Union

from jetbench.causes import catalogue
from jetbench.errors import InputError
from jetbench.history.runs import METRICS
from jetbench.measure.settings import MOST_RUNS
from jetbench.report.saving import RENDERERS
from jetbench.rules.engine import require_known
from jetbench.suite.model_config import SuiteModel, read_entry
from jetbench.suite.yaml_values import (
    Value,
    for_the_system,
    in_unit_of,
    read_yaml,
    seconds,
    share,
    some_seconds,
)
from jetbench.telemetry import SOURCE_NAMES

_MOST_MODELS = 200
_MOST_SKIPS = 1000


class BoardState(NamedTuple):
    power_mode: Union[str, int, None] = None
    clocks_pinned: Optional[bool] = None
    hold: bool = False


class Suite(NamedTuple):
    models: Sequence[SuiteModel] = ()  # With none, the built-in model is run.
    folder: str = os.curdir
    store: Optional[str] = None
    python: Optional[str] = None
    telemetry: str = "auto"
    runs: Optional[int] = None
    threshold: float = 0.05
    gate: Sequence[str] = ("load_s", "ready_s", "latency_p50_ms", "frame_ms")
    live: bool = True
    board: BoardState = BoardState()
    busy_above: float = 0.35  # More than one core of a Nano's four.
    fail_after_skips: int = 3
    deadline: Optional[float] = None
    cool_down: Optional[float] = None
    cool_below: Optional[float] = None
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    silence: Sequence[str] = ()
    reports: Mapping[str, str] = {}


def read_suite(path: str) -> Suite:
    config = read_yaml(path)
    given = config.table(_KEYS)
    if not given.get("models"):
        raise config.mistake("Name at least one model, as in: models: [{path: saved_model}]")
    return Suite(folder=os.path.dirname(os.path.abspath(path)), **given)


def _models(value: Value) -> List[SuiteModel]:
    if value.is_list and len(value.node.value) > _MOST_MODELS:
        raise value.mistake(f"A suite has at most {_MOST_MODELS} models.")
    names = set()

    def read(entry: Value) -> List[SuiteModel]:
        models = read_entry(entry)
        for model in models:
            if model.name in names:
                raise entry.mistake(
                    f"Two models are called {model.name}, and would share one history. "
                    "Give each a `name` of its own."
                )
            names.add(model.name)
        return models

    return [model for models in value.each(read) for model in models]


def _board(value: Value) -> BoardState:
    keys: Dict[str, Callable[[Value], Any]] = {
        "power_mode": _power_mode,
        "clocks_pinned": Value.truth,
        "hold": Value.truth,
    }
    state = BoardState(**value.table(keys))
    if state.hold and state.power_mode is None and not state.clocks_pinned:
        raise value.mistake("`hold` needs a power_mode, or clocks_pinned: true.")
    return state


def _power_mode(value: Value) -> Union[str, int]:
    text = value.text()
    return int(text) if text.isdecimal() and len(text) < 10 else text


def _finding_id(value: Value) -> str:
    cause_id = value.text()
    try:
        require_known([cause_id], catalogue(), "finding")
    except InputError as error:
        raise value.mistake(str(error)) from None
    return cause_id


def _report_file(value: Value) -> str:
    if os.path.isdir(value.path()):
        raise value.mistake(f"{value.text()} is a folder; name a file.")
    return value.path()


_KEYS: Dict[str, Callable[[Value], Any]] = {
    "models": _models,
    "store": Value.path,
    "python": lambda value: value.path() if "/" in value.text() else for_the_system(value.text()),
    "telemetry": lambda value: value.word(SOURCE_NAMES, "source"),
    "runs": lambda value: value.count(MOST_RUNS),
    "threshold": share,
    "gate": lambda value: value.each(lambda each: each.word(METRICS, "metric")),
    "live": Value.truth,
    "board": _board,
    "busy_above": share,
    "fail_after_skips": lambda value: value.count(_MOST_SKIPS),
    "deadline": some_seconds,
    "cool_down": seconds,
    "cool_below": lambda value: in_unit_of("_c", value),
    "before": lambda value: value.each(Value.text),
    "after": lambda value: value.each(Value.text),
    "silence": lambda value: value.each(_finding_id),
    "reports": lambda value: value.table(dict.fromkeys(RENDERERS, _report_file)),
}
