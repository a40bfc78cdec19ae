"""The one reader and the one writer of files: within a size limit, and never half a file."""

import contextlib
import json
import os
import re
import sys
from typing import Any, BinaryIO, Iterator, NamedTuple, Optional, Union

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.record.checking import Damaged

Path = Union[str, "os.PathLike[str]"]
DRAFT_PREFIX = ".jetbench-draft-"
SQLITE_MARK = b"SQLite format 3\0"
_MOST_DIGITS = 20
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")


class JsonFile(NamedTuple):
    """A kind of file that jetbench writes, and that may come back damaged, or from a newer one."""

    noun: str
    remedy: str
    most_mib: int = 32
    most_depth: int = 28
    version: int = 1
    version_key: Optional[str] = "format"  # None for a file of no format, such as a cache.

    def read(self, path: Path) -> Json:
        return self.parse(self.read_bytes(path), repr(os.fspath(path)))

    def read_bytes(self, path: Path) -> bytes:
        name, most = repr(os.fspath(path)), self.most_mib * 2**20
        try:
            with open(path, "rb") as file:
                is_large = os.fstat(file.fileno()).st_size > most
                content = b"" if is_large else file.read(most + 1)
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        if is_large or len(content) > most:
            raise InputError(
                f"{name} is over {self.most_mib} MiB, too large for a {self.noun}. {self.remedy}"
            )
        return content

    def parse(self, content: bytes, name: str) -> Json:
        try:
            value = json.loads(content, parse_int=_short_integer)
        except (ValueError, RecursionError) as error:
            raise self.foreign(name, f": it is cut short or not JSON ({error})") from None
        return self.checked(value, name)

    def checked(self, value: Any, name: str) -> Json:
        """The value, if it is a table of a format that this jetbench reads."""
        if not isinstance(value, dict):
            raise self.foreign(name)
        version = value.get(self.version_key) if self.version_key else self.version
        if type(version) is not int or version < 1:
            raise self.foreign(name, ": it has no format number")
        if version > self.version:
            raise InputError(
                f"{name} has format {version}, and this jetbench reads format {self.version}. "
                "Update jetbench."
            )
        try:
            _check_values(value, self.most_depth)
        except Damaged as fault:
            raise self.damaged(name, fault) from None
        return value

    def foreign(self, name: str, why: str = "") -> InputError:
        return InputError(f"{name} is not a {self.noun}{why}. {self.remedy}")

    def damaged(self, name: str, fault: Damaged) -> InputError:
        return InputError(f"{name} is damaged: {fault}. {self.remedy}")


def json_text(value: object) -> str:
    return json.dumps(value, indent=1, allow_nan=False) + "\n"


def write_json(path: Path, value: object) -> None:
    write_whole(path, json_text(value))


def write_whole(path: Path, text: str) -> None:
    with whole_file(path) as file:
        file.write(text.encode(errors="backslashreplace"))


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A full disk or a kill leaves the file that was there before. Raises OSError."""
    fd = descriptor_named(path)
    if fd is not None or (os.path.exists(path) and not os.path.isfile(path)):
        with open(path, "wb") if fd is None else open(os.dup(fd), "wb") as device:
            yield device
        return
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), DRAFT_PREFIX + os.urandom(6).hex())
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with contextlib.suppress(OSError):
            os.remove(draft)


def descriptor_named(path: Path) -> Optional[int]:
    """As by /dev/stdout. The file behind it is only added to: it may be a log, after `>>`."""
    spelt = os.path.abspath(path)
    numbered = _DESCRIPTOR.fullmatch(spelt)
    return int(numbered.group(1)) if numbered else {"/dev/stdout": 1, "/dev/stderr": 2}.get(spelt)


def _check_values(value: Any, depth_left: int) -> None:
    if isinstance(value, (dict, list)):
        if not depth_left:
            raise Damaged("it nests deeper than any that jetbench writes")
        for item in value.values() if isinstance(value, dict) else value:
            _check_values(item, depth_left - 1)
    elif isinstance(value, (int, float)) and not abs(value) <= sys.float_info.max:
        raise Damaged("a number is not finite")


def _short_integer(digits: str) -> int:
    if len(digits) > _MOST_DIGITS:  # Converting a long one takes quadratic time.
        raise ValueError(f"a number has over {_MOST_DIGITS} digits")
    return int(digits)
