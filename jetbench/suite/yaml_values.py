"""Typed values from YAML, with the place of every mistake.

Scalars are read from their text, so a mode named `on` or a model named `1.10` stays as typed.
"""

import difflib
import itertools
import os
import re
from typing import Any, Callable, Collection, Dict, List, Mapping, NamedTuple, TypeVar

from jetbench.errors import InputError
from jetbench.measure.settings import LONGEST_S
from jetbench.record.units import SECONDS, unit_of

Item = TypeVar("Item")

_MOST_BYTES = 256 * 1024
_DEEPEST_MERGE = 3
_DEEPEST_BRACKETS = 50  # PyYAML slows down with the square of this.
_NUMBER = re.compile(r"((?:\d[\d_]{0,15}\.?\d{0,20}|\.\d{1,20})(?:e[-+]?\d{1,2})?)\s*(\S*)")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LARGEST_LIMIT = 1e9
_LARGEST_PERCENT = 1000


class Value(NamedTuple):
    node: Any
    file: str
    name: str  # As in models[0].budgets.

    def mistake(self, message: str) -> InputError:
        place = f"{self.file}, line {self.node.start_mark.line + 1}"
        return InputError(f"{place}{', in ' + self.name if self.name else ''}: {message}")

    @property
    def is_table(self) -> bool:
        return bool(self.node.id == "mapping")

    @property
    def is_list(self) -> bool:
        return bool(self.node.id == "sequence")

    def text(self) -> str:
        if self.node.id != "scalar" or not self.node.value.strip():
            raise self.mistake("Give one value here.")
        if re.search("[\0\ud800-\udfff]", self.node.value):
            raise self.mistake("It holds a character that no name or command can.")
        return str(self.node.value.strip())

    def path(self) -> str:
        folder = os.path.dirname(os.path.abspath(self.file))
        return os.path.join(folder, os.path.expanduser(for_the_system(self.text())))

    def word(self, words: Collection[str], what: str = "choice") -> str:
        given = self.text()
        if given.lower() in words:
            return given.lower()
        alike = [word for word in words if given.lower() in word.split("_")]
        nearest = alike or difflib.get_close_matches(given.lower(), list(words), n=1)
        hint = f"Did you mean {nearest[0]}?" if nearest else f"There are: {', '.join(words)}."
        raise self.mistake(f"There is no {what} named {given[:60]!r}. {hint}")

    def truth(self) -> bool:
        if self.text().lower() not in _TRUTHS:
            raise self.mistake(f"Give true or false, not {self.text()!r}.")
        return _TRUTHS[self.text().lower()]

    def amount(self, units: Mapping[str, float], example: str, most: float) -> float:
        """A number that is not negative, times what its unit stands for; "" is having none."""
        found = _NUMBER.fullmatch(self.text().lower())
        if found and found.group(2) in units:
            amount = float(found.group(1).replace("_", "")) * units[found.group(2)]
            if amount <= most:
                return amount
            raise self.mistake(f"{self.text()} is too large: the limit is {most:g}.")
        raise self.mistake(f"Give {example}, not {self.text()[:60]!r}.")

    def count(self, most: int) -> int:
        number = self.amount({"": 1}, "a whole number", most)
        if number < 1 or number % 1:
            raise self.mistake(f"Give a whole number from 1 to {most}, not {self.text()}.")
        return int(number)

    def each(self, read: Callable[["Value"], Item]) -> List[Item]:
        """A single value counts as a list of one."""
        if not self.is_list:
            return [read(self)]
        return [
            read(Value(node, self.file, f"{self.name}[{index}]"))
            for index, node in enumerate(self.node.value)
        ]

    def entries(self, keys: Collection[str] = (), merges: int = 0) -> Dict[str, "Value"]:
        """Any key will do where none are listed. One with no value counts as absent."""
        if not self.is_table:
            raise self.mistake("Give `key: value` lines here, with a space after each colon.")
        merged: Dict[str, Value] = {}
        own: Dict[str, Value] = {}
        for key_node, node in self.node.value:
            key = self._replace(node=key_node)
            name = key.word(keys, "key") if keys and key.text() != "<<" else key.text()
            if name in own:
                raise key.mistake(f"{name} is given twice.")
            own[name] = Value(node, self.file, f"{self.name}.{name}".lstrip("."))
        if "<<" in own:
            sources = own.pop("<<").each(lambda source: self._replace(node=source.node))
            if max(merges + 1, len(sources)) > _DEEPEST_MERGE:
                raise self.mistake(f"<< takes {_DEEPEST_MERGE} tables, {_DEEPEST_MERGE} deep.")
            for source in reversed(sources):
                merged.update(source.entries(keys, merges + 1))
        entries = {**merged, **own}.items()
        return {name: value for name, value in entries if not value.node.tag.endswith(":null")}

    def table(self, readers: Mapping[str, Callable[["Value"], Any]]) -> Dict[str, Any]:
        return {name: readers[name](value) for name, value in self.entries(readers).items()}


def for_the_system(text: str) -> str:
    """A file's name or a command's word, in a form that survives a timer's ASCII locale."""
    return os.fsdecode(text.encode())


def read_yaml(path: str) -> Value:
    import yaml

    try:
        with open(path, "rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise InputError(f"{path} is over {_MOST_BYTES // 1024} KiB, too large for a config.")
        depths = itertools.accumulate((byte in b"[{") - (byte in b"]}") for byte in content)
        if max(depths, default=0) > _DEEPEST_BRACKETS:
            raise InputError(f"{path} nests too deeply: over {_DEEPEST_BRACKETS} brackets.")
        node = yaml.compose(content, Loader=yaml.SafeLoader)
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise InputError(f"{path}{line}: This is not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 text. To run one model, use --model.") from None
    except (RecursionError, ValueError, OverflowError):
        raise InputError(f"{path} nests too deeply, or has a bad escape sequence.") from None
    if node is None:
        raise InputError(
            f"{path} is empty. The smallest config is: models: [{{path: saved_model}}]"
        )
    return Value(node, path, "")


def seconds(value: Value) -> float:
    return value.amount(SECONDS, "a time, such as 90s, 10min or 1.5h", LONGEST_S)


def some_seconds(value: Value) -> float:
    if not seconds(value):
        raise value.mistake("Give a time above 0.")
    return seconds(value)


def share(value: Value) -> float:
    """The sign is required, since a bare 0.5 could be half or half a percent."""
    return value.amount({"%": 1}, "a percentage with its sign, such as 5%", _LARGEST_PERCENT) / 100


def in_unit_of(metric: str, value: Value) -> float:
    """Without a unit, a number is in the metric's own."""
    units = unit_of(metric).spellings
    example = f"a number, with or without a unit ({', '.join(filter(None, units))})"
    return value.amount({**units, "": 1}, example, _LARGEST_LIMIT)
