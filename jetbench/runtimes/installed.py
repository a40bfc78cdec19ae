"""Which runtimes and converters an interpreter has, of its own or in a private folder."""

import hashlib
import os
from typing import Callable, List, Mapping, NamedTuple, Optional, Sequence, cast

from jetbench.compat import Json
from jetbench.record.types.details import TensorRt
from jetbench.record.types.stack import Stack
from jetbench.runtimes.fetching import fetch
from jetbench.stack.build import numpy_beside_tensorflow
from jetbench.stack.versions import major_minor


class Package(NamedTuple):
    title: str
    modules: Sequence[str]  # By any of which the stack's own copy is recognised.
    # A whole set, or none. It is installed without dependencies, which would bring another numpy.
    pins: Callable[[Stack], List[str]]
    companion: Optional[str] = None  # A module that the stack's own copy is of no use without.
    for_tensorflow: Optional[bool] = None  # Only for TensorFlow's models, or only for others.
    is_the_systems: bool = False  # It comes with JetPack, and pip cannot bring it.


class Installed(NamedTuple):
    stack: Stack
    answers: Json  # From worker/jobs/find_runtimes.py; and by a runtime's name, from its probe.
    failures: Mapping[str, str] = {}  # By title: why --install could not bring the package.

    @property
    def gpu(self) -> Optional[Json]:
        return self.answers.get("gpu")

    @property
    def tensorrt(self) -> TensorRt:
        """Empty if it was not looked for."""
        return cast(TensorRt, self.answers.get("tensorrt", {}))

    def has(self, package: Package) -> bool:
        return bool(self.own_module(package) or self.private_folder(package))

    def lacks(self, package: Package) -> Optional[str]:
        if self.has(package):
            return None
        needs = f"it needs {package.title}, which"
        if package.title in self.failures:
            return f"{needs} could not be installed: {self.failures[package.title]}"
        return f"{needs} is not installed; --install puts it in a private folder"

    def own_module(self, package: Package) -> Optional[str]:
        own = self.answers.get("own", ())
        is_whole = package.companion in (None, *own)
        return next((name for name in package.modules if name in own and is_whole), None)

    def private_folder(self, package: Optional[Package]) -> Optional[str]:
        """None where the stack has its own copy, or the package is not installed."""
        if package is None or self.own_module(package) or not package.pins(self.stack):
            return None
        folder = folder_of(package.pins(self.stack), self.stack)
        return folder if os.path.isdir(folder) else None

    def requirements(self, package: Optional[Package]) -> List[str]:
        """What a result that runs on this package, or else on TensorFlow, needs."""
        if package and self.private_folder(package):
            return ["numpy", *package.pins(self.stack)]
        own = package and (
            package.modules[0] if package.is_the_systems else self.own_module(package)
        )
        if own:
            return ["numpy", own.replace("_", "-")]
        numpy = numpy_beside_tensorflow(self.stack["python"]["version"]) or ["numpy"]
        return [*numpy, f"tensorflow=={self.stack['tensorflow']['version']}"]


def cache_folder(name: str) -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(os.path.abspath(cache), "jetbench", name)


def folder_of(pins: List[str], stack: Stack) -> str:
    key = repr((pins, major_minor(stack["python"]["version"]), stack["python"].get("machine")))
    name = f"{pins[0].replace('==', '-')}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
    return os.path.join(cache_folder("extras"), name)


def install(pins: List[str], stack: Stack) -> None:
    """Raises NotFetched."""
    fetch(pins, stack, folder_of(pins, stack))
