"""One entry of a config's `models`."""

import os
import re
import shlex
from typing import Any, Callable, Dict, List, Mapping, NamedTuple, Sequence, Tuple

from jetbench.errors import InputError
from jetbench.measure.settings import MOST_RUNS, Settings
from jetbench.measure.together import MOST_MEMBERS
from jetbench.profile.commands import script_of
from jetbench.record import Use, kind_of, names_for
from jetbench.suite.yaml_values import Value, for_the_system, in_unit_of, some_seconds

_SETTING_OF_KEY = {"duration": "duration_s", "timeout": "timeout_s"}
_OF_A_COMMAND = ("command", "use", "name", "budgets", "runs", "duration", "timeout")
_OF_A_GROUP = ("together", "name", "budgets", "runs", "duration")
_NOT_OF_A_MEMBER = ("command", "measure", "runs", "duration", "trace", "call_styles")
_OF_THE_WHOLE = ("peak_rss_mib", "power_mw", "max_temp_c")
_NEVER_A_MEMBERS = ("power_mw", "max_temp_c", "energy_per_call_mj")
_START_UP_OF_A_COMMAND = ("import_s", "load_s", "first_call_s", "ready_s")
_SHELL_SYNTAX = re.compile(r"[|&;<>$`*~\n]|^\w+=")
_LARGEST_SIZE = 2**29
_LONGEST_NAME = 255


class SuiteModel(NamedTuple):
    name: str
    path: str
    settings: Settings = Settings()
    budgets: Mapping[str, float] = {}
    command: Sequence[str] = ()  # A program, in place of a model.
    use: Sequence[str] = ()
    members: Sequence[str] = ()  # Of a group, in place of a model. Each has an entry of its own.


def name_of(path: str) -> str:
    return plain_name(os.path.basename(os.path.abspath(path)))


def plain_name(text: str) -> str:
    """Fit for the store and its exports."""
    return "".join(each if each.isprintable() else "?" for each in text.strip())[:_LONGEST_NAME]


def read_entry(value: Value) -> List[SuiteModel]:
    """A group gives its members, and then itself."""
    given = value.table({**_KEYS, "together": _members}) if value.is_table else {}
    if "together" not in given:
        return [_model(value, given)]
    foreign = [key for key in given if key not in _OF_A_GROUP]
    foreign += [f"a budget for {n}" for n in given.get("budgets", {}) if n not in _OF_THE_WHOLE]
    if foreign:
        raise value.mistake(f"A group cannot have {foreign[0]}. Give that to one of its models.")
    name = plain_name(given.get("name", "+".join(each.name for each in given["together"])))
    members = [
        m._replace(name=f"{name[: _LONGEST_NAME // 2]}/{m.name}"[:_LONGEST_NAME])
        for m in given["together"]
    ]
    settings = Settings(runs=given.get("runs"), duration_s=given.get("duration"))
    names = [each.name for each in members]
    return [*members, SuiteModel(name, "", settings, given.get("budgets", {}), members=names)]


def _members(value: Value) -> List[SuiteModel]:
    def member(entry: Value) -> SuiteModel:
        given = entry.table(_KEYS) if entry.is_table else {}
        foreign = [key for key in given if key in _NOT_OF_A_MEMBER]
        foreign += ["several batch sizes"] * (len(given.get("batch", ())) > 1)
        foreign += [f"a budget for {n}" for n in given.get("budgets", {}) if n in _NEVER_A_MEMBERS]
        if foreign:
            raise entry.mistake(f"A model in a group cannot have {foreign[0]}.")
        return _model(entry, given)

    if not (value.is_list and 2 <= len(value.node.value) <= MOST_MEMBERS):
        raise value.mistake(f"`together` lists from 2 to {MOST_MEMBERS} models.")
    return value.each(member)


def _model(value: Value, given: Dict[str, Any]) -> SuiteModel:
    if not value.is_table:
        return SuiteModel(name_of(value.path()), value.path())
    if "path" not in given and "command" not in given:
        raise value.mistake("Give the model's path, or a command.")
    _require_keys_of_its_kind(value, given)
    path, command, use = given.pop("path", ""), given.pop("command", ()), given.pop("use", ())
    budgets = given.pop("budgets", {})
    name = plain_name(given.pop("name", script_of(command) if command else name_of(path)))
    given["timed_calls"] = "infer" in given.pop("measure", ["infer"])
    for metric in budgets:
        if not (given["timed_calls"] or Use.STARTUP in kind_of(metric).uses):
            raise value.mistake(f"A budget for {metric} needs infer in `measure`.")
    if "dropped_frames_pct" in budgets and "fps" not in given:
        raise value.mistake("A budget for dropped_frames_pct needs `fps`.")
    try:
        settings = Settings(**{_SETTING_OF_KEY.get(key, key): given[key] for key in given})
        words = [for_the_system(word) for word in command]
        return SuiteModel(name, path, settings.checked(), budgets, words, use)
    except InputError as error:
        raise value.mistake(str(error)) from None


def _require_keys_of_its_kind(value: Value, given: Dict[str, Any]) -> None:
    is_program = "command" in given
    foreign = [key for key in given if (key not in _OF_A_COMMAND if is_program else key == "use")]
    for metric in given.get("budgets", {}):
        uses = kind_of(metric).uses
        is_shared = Use.BOARD in uses or metric in _START_UP_OF_A_COMMAND
        if not is_shared and (Use.FRAMES in uses) != is_program:
            foreign.append(f"a budget for {metric}")
    if foreign:
        raise value.mistake(
            f"An entry with {'a command' if is_program else 'a path'} cannot have {foreign[0]}."
        )


def _command(value: Value) -> List[str]:
    """A list of words, or one line as a shell would split it."""
    try:
        words = value.each(Value.text) if value.is_list else shlex.split(value.text())
    except ValueError as error:
        raise value.mistake(f"The command cannot be split into words: {error}.") from None
    if not words:
        raise value.mistake("Give a command, as in: command: python3 app.py")
    needs_a_shell = not value.is_list and _SHELL_SYNTAX.search(value.text())
    return ["sh", "-c", value.text()] if needs_a_shell else words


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
    "command": _command,
    "use": lambda value: value.each(Value.path),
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
