"""Finds CUDA's libraries and tools as TensorFlow would. Loading them would take seconds."""

import glob
import posixpath
import re
from typing import Dict, List, Mapping, Optional, Sequence

from jetbench.board.root import Root

TOOLKIT = "/usr/local/cuda"
_STANDARD_FOLDERS = (
    TOOLKIT + "/lib64",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib64",
    "/usr/lib",
)
_LIBRARY = re.compile(r"lib(cudart|cublas|cufft|cusolver|cusparse|cudnn|nvinfer)\.so\.[\d.]+")
_DESKTOP_DRIVER_FILES = ("/proc/driver/nvidia/version", "/usr/lib/wsl/lib/libcuda.so.1")


class Loader:
    """`wheel_folders` are those of pip's nvidia-* packages; `prefix` is the interpreter's."""

    def __init__(
        self,
        root: Root,
        environment: Optional[Mapping[str, str]] = None,
        wheel_folders: Sequence[str] = (),
        prefix: Optional[str] = None,
    ) -> None:
        self._root = root
        self._environment = environment or {}
        self.wheel_folders = [glob.escape(folder) for folder in wheel_folders]
        self._prefixes = [glob.escape(prefix)] if prefix else []  # conda keeps CUDA there.
        self.libraries: Dict[str, str] = {}  # Paths by file name, in the order of the search.
        for folder in self._library_folders():
            for path in root.glob(folder + "/lib[cn][uv]*.so.*"):
                if _LIBRARY.fullmatch(posixpath.basename(path)):
                    self.libraries.setdefault(posixpath.basename(path), path)

    def has_desktop_driver(self) -> bool:
        return any(map(self._root.exists, _DESKTOP_DRIVER_FILES))

    def has_ptxas(self) -> bool:
        folders = [*self._listed("PATH"), *(root + "/bin" for root in self._toolkits())]
        return any(self._root.glob(folder + "/ptxas") for folder in folders)

    def has_libdevice(self) -> bool:
        return any(self._root.glob(root + "/nvvm/libdevice/*.bc") for root in self._toolkits())

    def _library_folders(self) -> List[str]:
        configured = [
            line.partition("#")[0].strip()
            for path in self._root.glob("/etc/ld.so.conf") + self._root.glob("/etc/ld.so.conf.d/*")
            for line in (self._root.read(path) or "").splitlines()
            if line.lstrip().startswith("/")
        ]
        folders = [
            *self._listed("LD_LIBRARY_PATH"),
            *(folder + inside for folder in self.wheel_folders for inside in ("/*/lib", "")),
            *(prefix + "/lib" for prefix in self._prefixes),
            *configured,
            *_STANDARD_FOLDERS,
        ]
        return list(dict.fromkeys(folders))

    def _toolkits(self) -> List[str]:
        flags = self._environment.get("XLA_FLAGS", "")
        return [
            *map(glob.escape, re.findall(r"--xla_gpu_cuda_data_dir=(\S+)", flags)),
            *(folder + "/*" for folder in self.wheel_folders),
            *self._prefixes,
            TOOLKIT,
            TOOLKIT + "-*",
        ]

    def _listed(self, variable: str) -> List[str]:
        folders = self._environment.get(variable, "").split(":")
        return [glob.escape(folder) for folder in folders if folder.startswith("/")]
