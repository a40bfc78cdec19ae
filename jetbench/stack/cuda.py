"""The versions of CUDA, cuDNN and TensorRT that are installed."""

import posixpath
import re
from typing import Callable, Iterable, Iterator, Optional, Tuple, cast

from jetbench.board.release import DPKG_STATUS
from jetbench.board.root import Root
from jetbench.record.types.stack import Library, Stack, TensorFlow
from jetbench.stack.build import cuda_serves
from jetbench.stack.loader import TOOLKIT, Loader
from jetbench.stack.versions import numbers

Sightings = Iterator[Tuple[str, str]]  # A version and where it was read, most telling first.

_HEADER_FOLDERS = ("/usr/include", "/usr/include/*-linux-gnu", TOOLKIT + "/include")


def read_cuda(root: Root, loader: Loader, tensorflow: TensorFlow) -> Stack:
    """Releases can be installed side by side. The one that TensorFlow would load then counts."""
    found = {
        "cuda": _best(_cuda(root, loader), tensorflow.get("cuda_version"), cuda_serves),
        "cudnn": _best(_cudnn(root, loader), tensorflow.get("cudnn_version"), _same_major),
        "tensorrt": _best(_tensorrt(root, loader), tensorflow.get("tensorrt_version"), _same_major),
    }
    return cast(Stack, {name: facts for name, facts in found.items() if facts})


def _same_major(installed: str, built_for: str) -> bool:
    return numbers(installed)[:1] == numbers(built_for)[:1]


def _best(
    sightings: Sightings, built_for: Optional[str], serves: Callable[[str, str], bool]
) -> Optional[Library]:
    first = None
    for version, source in sightings:
        facts = Library(version=version, source=source)
        if built_for is None or serves(version, built_for):
            return facts
        first = first or facts
    return first


def _cuda(root: Root, loader: Loader) -> Sightings:
    yield from _wheels(root, loader, "nvidia_cuda_runtime")
    for toolkit in [TOOLKIT, *root.glob(TOOLKIT + "-*")[::-1]]:
        # A pattern rather than a JSON parser: a file that was cut short still names its version.
        json_pattern = r'"cuda"\s*:\s*\{[^}]*"version"\s*:\s*"(\d[\d.]*)'
        yield from _in_file(root, toolkit + "/version.json", json_pattern)
        yield from _in_file(root, toolkit + "/version.txt", r"CUDA Version (\d[\d.]*)")
    yield from _library_names(root, loader, "libcudart")
    yield from _packages(root, r"cuda-cudart-\d+-\d+")
    for nvcc in (TOOLKIT + "/bin/nvcc", "/usr/bin/nvcc"):
        if root.exists(nvcc):
            for version in re.findall(r", V(\d[\d.]*)", root.run([nvcc, "--version"]) or ""):
                yield version, nvcc


def _cudnn(root: Root, loader: Loader) -> Sightings:
    yield from _wheels(root, loader, "nvidia_cudnn")
    yield from _library_names(root, loader, "libcudnn")
    yield from _packages(root, r"libcudnn\d+(-cuda-\d+)?")
    macros = ("CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL")
    yield from _headers(root, "cudnn_version*.h", macros)
    yield from _headers(root, "cudnn.h", macros)  # Up to cuDNN 7.


def _tensorrt(root: Root, loader: Loader) -> Sightings:
    yield from _wheels(root, loader, "tensorrt*_libs")
    yield from _library_names(root, loader, "libnvinfer")
    yield from _packages(root, r"libnvinfer\d+")
    macros = ("NV_TENSORRT_MAJOR", "NV_TENSORRT_MINOR", "NV_TENSORRT_PATCH")
    yield from _headers(root, "NvInferVersion.h", macros)


def _in_file(root: Root, path: str, pattern: str) -> Sightings:
    for version in re.findall(pattern, root.read(path) or ""):
        yield version, path


def _wheels(root: Root, loader: Loader, name: str) -> Sightings:
    for folder in loader.wheel_folders:
        for path in root.glob(f"{posixpath.dirname(folder)}/{name}*.dist-info"):
            found = re.fullmatch(r"(\w+?(?<!frontend))-(\d+(\.\d+)*).*", posixpath.basename(path))
            if found:
                yield found.group(2), f"pip package {found.group(1)}"


def _library_names(root: Root, loader: Loader, stem: str) -> Sightings:
    """JetPack 4 mounts the host's libraries into a container, whose dpkg knows nothing of them."""
    for name, path in loader.libraries.items():
        real_name = posixpath.basename(root.resolve(path))
        version = real_name.partition(".so.")[2]
        # Shorter ones name an interface: every CUDA 11 has a libcudart.so.11.0.
        if name.startswith(stem + ".") and len(numbers(version)) >= 3:
            yield version, real_name


def _packages(root: Root, name_pattern: str) -> Sightings:
    """Never the nvidia-cudnn and nvidia-tensorrt packages, which carry JetPack's version."""
    status = root.read(DPKG_STATUS) or ""
    for entry in re.finditer(rf"^Package: ({name_pattern})\r?\n(?:[^\r\n].*\n?)*", status, re.M):
        version = re.search(r"^Version: (?:\d+:)?(\d+(\.\d+)*)", entry.group(), re.M)
        if version and re.search(r"^Status: \w+ ok installed", entry.group(), re.M):
            yield version.group(1), f"package {entry.group(1)}"


def _headers(root: Root, name: str, macros: Iterable[str]) -> Sightings:
    for path in (path for folder in _HEADER_FOLDERS for path in root.glob(f"{folder}/{name}")):
        defined = dict(re.findall(r"^#define[ \t]+(\w+)[ \t]+(\w+)", root.read(path) or "", re.M))
        # Recent TensorRT headers define each macro as another one.
        parts = [defined.get(defined.get(macro, ""), defined.get(macro, "")) for macro in macros]
        if all(part.isdigit() for part in parts):
            yield ".".join(parts), path
