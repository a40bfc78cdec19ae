"""One entry of a config's `models`."""

import os
import re
from typing import Any, Callable, Dict, List, Mapping, NamedTuple, Tuple

from jetbench.errors import InputError
from jetbench.measure.settings import MOST_RUNS, Settings
from jetbench.record import Use, kind_of, names_for
from jetbench.suite.yaml_values import Value, in_unit_of, some_seconds

_SETTING_OF_KEY = {"duration": "duration_s", "timeout": "timeout_s"}
_LARGEST_SIZE = 2**29
_LONGEST_NAME = 255


class SuiteModel(NamedTuple):
    name: str
    path: str
    settings: Settings = Settings()
    budgets: Mapping[str, float] = {}


def name_of(path: str) -> str:
    return plain_name(os.path.basename(os.path.abspath(path)))


def plain_name(text: str) -> str:
    """Fit for the store and its exports."""
    return "".join(each if each.isprintable() else "?" for each in text.strip())[:_LONGEST_NAME]


def read_model(value: Value) -> SuiteModel:
    if not value.is_table:
        return SuiteModel(name_of(value.path()), value.path())
    given = value.table(_KEYS)
    if "path" not in given:
        raise value.mistake("Give the model's path.")
    path, budgets = given.pop("path"), given.pop("budgets", {})
    name = plain_name(given.pop("name", name_of(path)))
    given["timed_calls"] = "infer" in given.pop("measure", ["infer"])
    for metric in budgets:
        if not (given["timed_calls"] or Use.STARTUP in kind_of(metric).uses):
            raise value.mistake(f"A budget for {metric} needs infer in `measure`.")
    if "dropped_frames_pct" in budgets and "fps" not in given:
        raise value.mistake("A budget for dropped_frames_pct needs `fps`.")
    try:
        settings = Settings(**{_SETTING_OF_KEY.get(key, key): given[key] for key in given})
        return SuiteModel(name, path, settings.checked(), budgets)
    except InputError as error:
        raise value.mistake(str(error)) from None


def _sizes(value: Value) -> List[int]:
    """A list, or as on the command line: 1,224,224,3."""
    if value.is_list:
        return value.each(lambda size: size.count(_LARGEST_SIZE))
    if not re.fullmatch(r"\(?\d{1,9}(?: *[,x] *\d{1,9})*\)?", value.text()):
        raise value.mistake(f"Give whole numbers, such as [1, 4], not {value.text()[:60]!r}.")
    return [int(size) for size in re.findall(r"\d+", value.text())]


def _shape(value: Value) -> Any:
    if value.is_table:
        return {name: _sizes(sizes) for name, sizes in value.entries().items()}
    return _sizes(value)


def _pixel_range(value: Value) -> Tuple[float, float]:
    try:
        low, high = map(float, ",".join(value.each(Value.text)).split(","))
    except ValueError:
        raise value.mistake("Give two numbers, such as [0, 255].") from None
    return low, high


def _import(value: Value) -> str:
    return value.path() if value.text().endswith(".py") else value.text()


def _budgets(value: Value) -> Dict[str, float]:
    limits = value.entries(names_for(Use.BUDGET))
    return {name: in_unit_of(name, limit) for name, limit in limits.items()}


_KEYS: Dict[str, Callable[[Value], Any]] = {
    "path": Value.path,
    "name": Value.text,
    "measure": lambda value: value.each(lambda each: each.word(("load-time", "infer"))),
    "budgets": _budgets,
    "input": Value.path,
    "shape": _shape,
    "batch": _sizes,
    "pixel_range": _pixel_range,
    "signature": Value.text,
    "outputs": lambda value: value.each(Value.text),
    "imports": lambda value: value.each(_import),
    "device": lambda value: value.word(("cpu", "gpu"), "device"),
    "cold": Value.truth,
    "runs": lambda value: value.count(MOST_RUNS),
    "fps": lambda value: in_unit_of("_per_s", value),
    "duration": some_seconds,
    "timeout": some_seconds,
    "trace": Value.truth,
    "call_styles": Value.truth,
}
