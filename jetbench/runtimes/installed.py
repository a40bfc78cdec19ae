"""Which runtimes and converters an interpreter has, of its own or in a private folder."""

import hashlib
import os
import shutil
import sys
import tempfile
from typing import Callable, List, NamedTuple, Optional, Sequence

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.launch.output import output_of
from jetbench.record.types.stack import Stack
from jetbench.stack.versions import major_minor, numbers


class Package(NamedTuple):
    title: str
    modules: Sequence[str]  # By any of which the stack's own copy is recognised.
    # A whole set, or none. It is installed without dependencies, which would bring another numpy.
    pins: Callable[[Stack], List[str]]

    @property
    def how_to_install(self) -> str:
        return f"{self.title} is not installed; --install puts it in a private folder"


class Installed(NamedTuple):
    stack: Stack
    answers: Json  # From worker/jobs/find_runtimes.py.

    @property
    def gpu(self) -> Optional[Json]:
        return self.answers.get("gpu")

    def has(self, package: Package) -> bool:
        return bool(self.own_module(package) or self.private_folder(package))

    def lacks(self, package: Package) -> Optional[str]:
        return None if self.has(package) else package.how_to_install

    def own_module(self, package: Package) -> Optional[str]:
        return next((name for name in package.modules if name in self.answers.get("own", ())), None)

    def private_folder(self, package: Optional[Package]) -> Optional[str]:
        """None where the stack has its own copy, or the package is not installed."""
        if package is None or self.own_module(package) or not package.pins(self.stack):
            return None
        folder = folder_of(package.pins(self.stack), self.stack)
        return folder if os.path.isdir(folder) else None

    def requirements(self, package: Optional[Package]) -> List[str]:
        """What a result that runs on this package, or else on TensorFlow, needs."""
        if package and self.private_folder(package):
            return package.pins(self.stack)
        own = package and self.own_module(package)
        return [
            own.replace("_", "-") if own else f"tensorflow=={self.stack['tensorflow']['version']}"
        ]


def folder_of(pins: List[str], stack: Stack) -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    key = repr((pins, major_minor(stack["python"]["version"]), stack["python"].get("machine")))
    name = f"{pins[0].replace('==', '-')}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
    return os.path.join(os.path.abspath(cache), "jetbench", "extras", name)


def install(pins: List[str], stack: Stack) -> None:
    """With jetbench's own pip: JetPack 4's is too old to see these wheels."""
    folder = folder_of(pins, stack)
    python = ".".join(map(str, numbers(stack["python"]["version"])))
    options = ["--no-deps", "--only-binary=:all:", "--python-version", python]
    try:
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        with tempfile.TemporaryDirectory(dir=os.path.dirname(folder)) as draft:
            target = os.path.join(draft, "packages")
            pip = [sys.executable, "-m", "pip", "install"]
            failed, output = output_of([*pip, *options, "--target", target, *pins])
            if failed:
                last_line = output.rpartition("\n")[2]
                raise InputError(f"pip could not install {' '.join(pins)}: {last_line}")
            shutil.rmtree(os.path.join(target, "bin"), ignore_errors=True)
            if not os.path.isdir(folder):  # Another run may have been quicker.
                os.rename(target, folder)
    except OSError as error:
        raise InputError(f"Cannot install into {folder}: {error.strerror}.") from error
