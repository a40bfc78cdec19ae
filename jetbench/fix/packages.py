"""The changes to the interpreter under test: a native protobuf, and bytecode."""

import json
import os
from typing import List, NamedTuple

from jetbench.board.root import LiveRoot
from jetbench.fix import saved_files
from jetbench.fix.changes import Change
from jetbench.fix.journal import FilesBefore
from jetbench.fix.privileges import Account, acting_as, as_user, environment
from jetbench.fix.tools import ChangeFailed, quoting, run_tool
from jetbench.launch import worker_environment
from jetbench.record.types.stack import Stack
from jetbench.rules.stack.protobuf import SELECTOR
from jetbench.stack import read_stack
from jetbench.stack.runtime import probe_runtime

PIP_OPTIONS = ("--force-reinstall", "--no-deps", "--only-binary", "protobuf")
_TIMEOUT_S = 3600  # Compiling all of site-packages on a Nano's SD card is slow.
# The names with ~ are what pip moves aside, and leaves behind if it is killed.
_PROTOBUF_FILES = (
    *("google/protobuf", "google/_upb", "protobuf-*"),
    *("google/~*otobuf", "google/~*pb", "~*ogle", "~*otobuf-*"),
)
_WHERE_PIP_INSTALLS = """
import json, site, sys, sysconfig
in_venv = sys.prefix != getattr(sys, "real_prefix", sys.base_prefix)
print(json.dumps([[sysconfig.get_path("platlib")], None] if in_venv
                 else [site.getsitepackages(), site.getusersitepackages()]))
"""


class _Target(NamedTuple):
    owner: Account
    folders: List[str]  # Those that pip may write in.
    options: List[str]


def protobuf_change(fix_id: str, stack: Stack, requirement: str) -> Change:
    python = stack["python"]["executable"]

    def capture() -> FilesBefore:
        owner, folders, _ = _target(stack)
        eggs = ["easy-install.pth"] if ".egg/" in stack["protobuf"]["folder"] else []
        return saved_files.capture(owner, folders, [*_PROTOBUF_FILES, *eggs], ["google"])

    def install() -> None:
        owner, _, options = _target(stack)
        pip = ["-m", "pip", "install", "--disable-pip-version-check", "--no-cache-dir", *options]
        with acting_as(owner):
            failure = f"pip could not install {requirement}."
            output = _run(python, *pip, *PIP_OPTIONS, requirement, failure=failure)
        _verify_protobuf(python, output)

    return Change(fix_id, "files", capture, install)


def bytecode_change(stack: Stack) -> Change:
    python = stack["python"]["executable"]
    site = os.path.realpath(os.path.dirname(stack["tensorflow"]["folder"]))

    def capture() -> FilesBefore:
        return saved_files.capture(_owner(site), [site], ["**/__pycache__"])

    def compile_all() -> None:
        with acting_as(_owner(site)):
            output = _run(python, "-m", "compileall", "-q", site)
        with as_user():
            cached = read_stack(python, LiveRoot(), quick=True)["tensorflow"]["bytecode"]["cached"]
        if not cached:
            raise ChangeFailed("TensorFlow is still not compiled." + quoting(output))

    return Change("no-bytecode-cache", "files", capture, compile_all)


def _target(stack: Stack) -> _Target:
    """pip runs as whoever owns the place, so sudo leaves nothing of root's in a user's."""
    with as_user():
        answer = _run(stack["python"]["executable"], "-c", _WHERE_PIP_INSTALLS)
    try:
        sites, user_site = json.loads(answer.splitlines()[-1])
    except (ValueError, IndexError):
        raise ChangeFailed("Python did not say where pip installs." + quoting(answer)) from None
    sites = list(dict.fromkeys(os.path.realpath(site) for site in sites))
    present = os.path.realpath(stack["protobuf"]["folder"])
    if user_site and present.startswith(os.path.realpath(user_site) + "/"):
        return _Target(_owner(present), [os.path.realpath(user_site)], ["--user"])
    is_replaced = present.startswith(tuple(site + "/" for site in sites))
    return _Target(_owner(present if is_replaced else sites[0]), sites, [])


def _owner(path: str) -> Account:
    while not os.path.exists(path):
        path = os.path.dirname(path)
    found = os.stat(path)
    return found.st_uid, found.st_gid


def _run(python: str, *arguments: str, failure: str = "") -> str:
    with environment(worker_environment(python)):
        return run_tool([python, "-B", *arguments], _TIMEOUT_S, failure)


def _verify_protobuf(python: str, pip_output: str) -> None:
    with as_user(), environment({k: v for k, v in os.environ.items() if k != SELECTOR}):
        stack = read_stack(python, LiveRoot(), quick=True)
        if stack.get("protobuf", {}).get("backend", "python") == "python":
            raise ChangeFailed("protobuf still has no native backend." + quoting(pip_output))
        if "tensorflow" in stack:
            probe_runtime(python, stack, numpy_only=False, convolve=False, timeout_s=_TIMEOUT_S)
            if "import_s" not in stack:
                raise ChangeFailed(
                    f"TensorFlow does not import with protobuf {stack['protobuf']['version']}."
                    + quoting(stack["failure"]["message"])
                )
