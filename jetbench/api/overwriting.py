"""Refuses an output that would replace an input, a part of a model, a store or another output."""

import os
import shutil
import stat
from typing import Any, Callable, Dict, Hashable, Iterator, List, NamedTuple, Tuple

from jetbench.board.container import DOCKER_SETTINGS
from jetbench.board.power_mode import CONF, STATUS
from jetbench.board.release import DPKG_STATUS, RELEASE_FILE
from jetbench.errors import InputError
from jetbench.fix.journal import journal_path
from jetbench.models.model_file import PREPARED_MANIFEST, TUNED_MANIFEST, ModelFile
from jetbench.models.pictures import pictures_in
from jetbench.models.saved_model import GRAPH_FILES
from jetbench.record.files import SQLITE_MARK, descriptor_named

_BOARD_FILES = (CONF, STATUS, RELEASE_FILE, DPKG_STATUS, DOCKER_SETTINGS)


class _Claim(NamedTuple):
    """A file that must not be written, or a folder in which nothing must."""

    what: str
    path: str


def require_no_overwriting(**arguments: Any) -> None:
    """Takes a command's arguments by their names. Each path may be several, or None."""
    if "store" in arguments:
        from jetbench.history.store import store_path

        arguments["store"] = store_path(arguments["store"] and os.fspath(arguments["store"]))
    outputs = [
        _Claim(f"{what} {path}", path)
        for name, what in OUTPUTS.items()
        for path in _paths(arguments.get(name))
        if descriptor_named(path) is None
    ]
    if not outputs:
        return
    claims = {_identity(path): what for what, path in _inputs(arguments)}
    for output in outputs:
        _require_unclaimed(output, claims, is_store=output.path == arguments.get("store"))
        if not os.path.exists(output.path) or _is_file_or_folder(output.path):  # Not /dev/null.
            claims[_identity(output.path)] = output.what
    for what, path in _inputs(arguments):
        for out in _paths(arguments.get("out")):
            if _identity(out) in map(_identity, _folders_around(path)):
                raise InputError(f"--out {out} holds {what}. Name another folder.")


def _require_unclaimed(output: _Claim, claims: Dict[Hashable, str], is_store: bool) -> None:
    def refuse(fault: str) -> InputError:
        subject = output.what[0].upper() + output.what[1:]
        return InputError(f"{subject} {fault}. Name another place for it.")

    if _identity(output.path) in claims:
        raise refuse(f"would replace {claims[_identity(output.path)]}")
    for folder in map(_identity, _folders_around(output.path)):
        if folder in claims:
            raise refuse(f"lies inside {claims[folder]}")
    if os.path.exists(output.path) and stat.S_ISBLK(os.stat(output.path).st_mode):
        raise refuse("would write over a drive")
    if not is_store and _is_database(output.path):
        raise refuse("would replace a store, or another database")


def _paths(given: Any) -> List[str]:
    several = given if isinstance(given, (list, tuple)) else [given]
    return [os.fspath(each) for each in several if each and isinstance(each, (str, os.PathLike))]


def _identity(path: str) -> Hashable:
    """The same for every spelling, link and mount of a place, whether or not it exists yet."""
    try:
        status = os.stat(path)
    except OSError:
        folder, name = os.path.split(os.path.realpath(path))
        return _identity(folder), name
    return status.st_dev, status.st_ino


def _folders_around(path: str) -> Iterator[str]:
    path = os.path.realpath(path)
    while path != "/":
        path = os.path.dirname(path)
        yield path


def _is_file_or_folder(path: str) -> bool:
    return os.path.isfile(path) or os.path.isdir(path)


def _is_database(path: str) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(SQLITE_MARK)) == SQLITE_MARK


def _inputs(arguments: Dict[str, Any]) -> Iterator[_Claim]:
    for name, (what, parts_of) in INPUTS.items():
        for path in _paths(arguments.get(name)):
            yield from (_Claim(f"{what} {path}", part) for part in parts_of(path))
    for path in _BOARD_FILES:
        yield _Claim(f"the board's {path}", path)
    yield _Claim("the journal of `jetbench fix`", journal_path())
    for name in ("stdout", "stderr"):
        if os.path.isfile(f"/dev/{name}"):
            yield _Claim(f"the file that {name} goes to", f"/dev/{name}")


def _file(path: str) -> List[str]:
    return [] if os.path.exists(path) and not os.path.isfile(path) else [path]


def _log(path: str) -> List[str]:
    return _file("/dev/stdin" if path == "-" else path)


def _model(path: str) -> List[str]:
    """With what its links lead to. Some other folder is no model, and is refused later."""
    folder = (os.path.dirname(path) or ".") if os.path.basename(path) in GRAPH_FILES else path
    if not os.path.isdir(folder):
        return [*_file(path), f"{path}.data", f"{path}_data"]  # ONNX's weights may lie beside it.
    marks = {TUNED_MANIFEST: "tuned", PREPARED_MANIFEST: "prepared"}
    marks.update(dict.fromkeys(GRAPH_FILES, "saved_model"))
    kinds = {kind for name, kind in marks.items() if os.path.exists(os.path.join(folder, name))}
    files = [file for kind in kinds for file in ModelFile(folder, kind).files()]
    return [folder, *files, *map(os.path.dirname, files)] if kinds else []


def _model_inputs(path: str) -> List[str]:
    """A report may lie beside the frames."""
    return pictures_in(path) if os.path.isdir(path) and os.access(path, os.R_OK) else [path]


def _module(name: str) -> List[str]:
    return [name if name.endswith(".py") else name.replace(".", "/") + ".py"]


def _program(name: str) -> List[str]:
    return _file(shutil.which(os.path.expanduser(name)) or name)


def _word(word: str) -> List[str]:
    """Of the command that `watch` runs, where any may name a file."""
    names = filter(None, {word, word.partition("=")[2]})
    return [*_program(word), *_module(word), *(part for name in names for part in _model(name))]


def _board(path: str) -> List[str]:
    if not os.path.isdir(path) or os.path.realpath(path) == "/":
        return _file(path)
    return [path + part for part in ("/sys", "/proc", *_BOARD_FILES)]


# By the name of an argument: what to call it, and the places that it stands for.
INPUTS: Dict[str, Tuple[str, Callable[[str], List[str]]]] = {
    **dict.fromkeys(("model", "other", "only_model", "measure", "use"), ("the input", _model)),
    **dict.fromkeys(("python", "python_a", "python_b"), ("the interpreter", _program)),
    **dict.fromkeys(("files", "wheel", "comparison", "labels"), ("the input", _file)),
    "config": ("the config", _file),
    "records": ("the record", _file),
    "subject": ("the log", _log),
    "input": ("the input", _model_inputs),
    "imports": ("the module", _module),
    "words": ("the command's", _word),
    "root": ("the board", _board),
}
# Folders come before the files that could lie in them.
OUTPUTS = {
    "out": "--out",
    "store": "the store",
    "reports": "the report",
    "file": "the output",
    "save": "--save",
    "save_inputs": "--save-inputs",
    "stacks": "--stacks",
    "markdown": "--markdown",
    "html": "--html",
}
