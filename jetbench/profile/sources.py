"""The program's source: which of it is the user's own, and what a line says."""

import contextlib
import functools
import os
import re
import tokenize
from typing import Dict, Iterable, List, NamedTuple, Optional, Sequence

from jetbench.models.model_file import TUNED_MANIFEST
from jetbench.profile.spans import Place, Stack
from jetbench.record.types.profile import SourceLine

_PACKAGE = re.compile(r".*/(?:site|dist)-packages/(?:[^/]+\.egg/)?[^/]+")
_LAUNCHERS = re.compile(r"/(click|typer|fire|absl|pkg_resources|hydra|rclpy|rospy)$")
_WORKER = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "worker", "")
_URL_PASSWORD = re.compile(r"(?<=://)([^/\s:@]*):[^/\s]*@")
_LONGEST_CODE = 160
_MOST_BYTES = 2**22
_LAYOUT = (tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENCODING, tokenize.COMMENT)


class Statement(NamedTuple):
    line: int  # Its first.
    code: str  # On one line, without comments.
    names: str  # The same without its strings, whose words mean nothing.


def without_passwords(text: str) -> str:
    """A camera's URL often holds one, and reports are passed around."""
    return _URL_PASSWORD.sub(r"\1:***@", text)


def is_jetbenchs(file: str) -> bool:
    return _real_path(file).startswith(_WORKER)


def is_in_a_tuned_folder(file: str) -> bool:
    return _holds_manifest(file.rpartition("/runtime/")[0] or os.path.dirname(file))


_real_path = functools.lru_cache(maxsize=4096)(os.path.realpath)


@functools.lru_cache(maxsize=4096)
def _holds_manifest(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, TUNED_MANIFEST))


class Sources:
    def __init__(
        self,
        standard_libraries: Iterable[str],
        calls: Sequence[Stack],
        folder: str,
        started_in: str,
    ) -> None:
        """`calls` are those of the frames' loop. Paths are shown from `folder`."""
        self._standard = tuple(os.path.join(each, "") for each in standard_libraries)
        self._folder, self._started_in = folder, started_in
        self._statements: Dict[str, Dict[int, Statement]] = {}
        self._own_package = ""
        self._own_package = self._installed_program(calls) if calls else ""

    def _installed_program(self, calls: Sequence[Stack]) -> str:
        """A package counts as the user's own if it was run as a command, or holds the loop."""
        files = [place.file for place in calls[0]]
        if any(os.path.basename(os.path.dirname(f)) != "bin" for f in files if self._is_own(f)):
            partings = (at for at in zip(*calls) if len({place[:3] for place in at}) > 1)
            files = [at[0].file for at in partings][:1]
        packages = [found.group() for found in map(_PACKAGE.match, files) if found]
        return next((each for each in packages if not _LAUNCHERS.search(each)), "")

    def _is_own(self, file: str) -> bool:
        package = _PACKAGE.match(file)
        if package:
            return package.group() == self._own_package
        if file.startswith("<"):
            return file in ("<string>", "<stdin>")
        is_library = file.startswith(self._standard) or is_jetbenchs(file)
        return not (is_library or is_in_a_tuned_folder(file))

    def own_part(self, stack: Stack) -> List[Place]:
        own = [place for place in stack if self._is_own(place.file)]
        # Libraries make code from strings too, and so does multiprocessing.
        return [place for place in own if not place.file.startswith("<")] or own[:1]

    def own_place(self, stack: Stack) -> Optional[Place]:
        """The user's line, into which the libraries that it called are folded."""
        return next(reversed(self.own_part(stack)), None)

    def statement(self, place: Place) -> Statement:
        if place.file not in self._statements:
            self._statements[place.file] = _statements_in(self._path(place))
        return self._statements[place.file].get(place.line, Statement(place.line, "", ""))

    def _path(self, place: Place) -> str:
        is_file = not place.file.startswith("<")
        return os.path.normpath(os.path.join(self._started_in * is_file, place.file))

    def source_line(self, place: Place) -> SourceLine:
        file = re.split("/(?:site|dist)-packages/", self._path(place))[-1]
        if file.startswith(os.path.join(self._folder, "")):
            file = os.path.relpath(file, self._folder)
        line, code, _ = self.statement(place)
        code = without_passwords(code)
        code = code if len(code) <= _LONGEST_CODE else f"{code[:_LONGEST_CODE]} ..."
        return SourceLine(file=file, line=line, code=code)


def _statements_in(path: str) -> Dict[int, Statement]:
    """Each line of a statement gives the whole: Pythons differ in which of them they name."""
    statements: Dict[int, Statement] = {}
    tokens: List[tokenize.TokenInfo] = []
    # The program's Python may be newer than ours, or its source gone.
    with contextlib.suppress(OSError, SyntaxError, ValueError, tokenize.TokenError):
        if os.path.isfile(path) and os.path.getsize(path) <= _MOST_BYTES:
            with tokenize.open(path) as file:
                for token in tokenize.generate_tokens(file.readline):
                    if token.type in (tokenize.NEWLINE, tokenize.ENDMARKER) and tokens:
                        lines = range(tokens[0].start[0], tokens[-1].end[0] + 1)
                        statements.update(dict.fromkeys(lines, _statement(tokens)))
                        tokens = []
                    elif token.type not in _LAYOUT:
                        tokens.append(token)
    return statements


def _statement(tokens: Sequence[tokenize.TokenInfo]) -> Statement:
    code = tokens[0].string
    for before, token in zip(tokens, tokens[1:]):
        is_broken = before.end[0] != token.start[0]
        is_tight = before.string in "([{" or token.string in ")]}." if is_broken else False
        code += " " * (before.end != token.start and not is_tight) + token.string
    plain = (tokenize.NAME, tokenize.OP)
    words = [each.string for each in tokens if each.type in plain]
    names = re.sub(r" ?([^\w ]) ?", r"\1", " ".join(words))
    return Statement(tokens[0].start[0], " ".join(code.split()), names)
