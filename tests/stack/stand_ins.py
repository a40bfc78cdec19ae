"""Packages written for a test, since no aarch64 wheel can be installed here."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from jetbench.board import read_board
from jetbench.board.opening import open_root
from jetbench.record import Record
from jetbench.rules.engine import all_rules, judge
from jetbench.stack import read_stack
from tests.support.records import record_from
from tests.support.schema import well_typed

CUDA_CONFIG = "include/external/local_config_cuda/cuda/cuda/cuda_config.h"
LIBRARIES = "/usr/lib/aarch64-linux-gnu"
SELECTOR = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"


class JetPack(NamedTuple):
    board: str
    l4t: str
    python: str
    cuda: str
    cudnn: str
    tensorrt: str
    tensorflow: str
    capabilities: list
    protobuf: str
    numpy: str
    keras: str
    sonames: dict


def _sonames(*suffixes):
    return dict(zip(("cudart", "cublas", "cufft", "cusolver", "cusparse"), suffixes))


JETPACKS = {
    "4.6.1": JetPack(
        "nano", "32.7.1", "3.6.9", "10.2.300", "8.2.1", "8.2.1", "2.7.0+nv22.1",
        ["compute_53", "compute_62", "compute_72"], "3.19.6", "1.19.4", "2.7.0",
        _sonames("10.2", "10", "10", "10", "10"),
    ),
    "5.1.2": JetPack(
        "xavier-nx", "35.4.1", "3.8.10", "11.4.298", "8.6.0", "8.5.2", "2.12.0+nv23.6",
        ["sm_72", "compute_87"], "4.25.3", "1.23.5", "2.12.0",
        _sonames("11.0", "11", "10", "11", "11"),
    ),
    "6.2": JetPack(
        "agx-orin", "36.4.3", "3.10.12", "12.6.68", "9.3.0", "10.3.0", "2.16.1+nv24.8",
        ["compute_87"], "4.25.3", "1.26.4", "3.5.0", _sonames("12", "12", "11", "11", "12"),
    ),
}  # fmt: skip


class Site:
    """An empty virtual environment of the running Python, to be filled with stand-ins."""

    def __init__(self, folder):
        self.prefix = Path(str(folder))
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", str(folder)], check=True)
        self.python = str(self.prefix / "bin" / "python")
        self.packages = next(self.prefix.glob("lib/python*/site-packages"))

    def write(self, path, text=""):
        file = self.packages / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def metadata(self, name, version, requires=(), tag="py3-none-any"):
        folder = f"{name.replace('-', '_')}-{version}.dist-info"
        lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
        self.write(f"{folder}/WHEEL", f"Tag: {tag}\n")
        return self.write(f"{folder}/METADATA", "\n".join(lines) + "\n\nVersion: 0 of the README\n")

    def package(self, name, version, source=""):
        self.write(f"{name}/__init__.py", source)
        self.metadata(name, version)

    def tensorflow(self, version, source="", name="tensorflow", requires=("numpy",), **build_info):
        self.write("tensorflow/__init__.py", f"__version__ = {version!r}\n{source}")
        self.write("tensorflow/python/platform/build_info.py", f"build_info = {build_info!r}")
        return self.metadata(name, version, requires)

    def cuda_config(self, package="tensorflow", **macros):
        lines = [f"#define TF_{name.upper()} {value}" for name, value in macros.items()]
        self.write(f"{package}/{CUDA_CONFIG}", "\n".join(lines))

    def protobuf(self, version, backend):
        self.write("google/protobuf/__init__.py", f"__version__ = {version!r}")
        self.write("google/protobuf/descriptor.py")
        self.write(
            "google/protobuf/internal/api_implementation.py", f"def Type(): return {backend!r}"
        )
        if backend != "python":
            self.write(f"google/{'_upb' if backend == 'upb' else 'protobuf/pyext'}/_message.so")

    def nvidia_stack(self, jetpack):
        """As NVIDIA's wheel for this JetPack and its companions describe themselves."""
        cudnn = jetpack.cudnn.partition(".")[0]
        self.tensorflow(
            jetpack.tensorflow,
            requires=["numpy (>=1.14.5)", "protobuf (<5.0.0dev,>=3.9.2)", "h5py (>=2.9.0)"],
            is_cuda_build=True,
            is_tensorrt_build=True,
            cuda_version=jetpack.cuda.rpartition(".")[0],
            cudnn_version=cudnn,
            cuda_compute_capabilities=jetpack.capabilities,
        )
        self.cuda_config(**{f"{name}_version": f'"{v}"' for name, v in jetpack.sonames.items()})
        self.protobuf(jetpack.protobuf, "cpp" if jetpack.protobuf < "4" else "upb")
        for name, version in ("numpy", jetpack.numpy), ("keras", jetpack.keras), ("h5py", "3.1.0"):
            self.package(name, version)
        self.package("pip", "21.3.1")

    def read(self, root=None, quick=True, **options):
        stack = read_stack(self.python, root or open_root(None), quick, **options)
        return well_typed(Record("doctor", stack=stack).to_dict())["stack"]


def install_libraries(board, jetpack):
    for name, suffix in jetpack.sonames.items():
        board.write(f"/usr/local/cuda/lib64/lib{name}.so.{jetpack.cuda}", "a library")
        board.link(f"/usr/local/cuda/lib64/lib{name}.so.{suffix}", f"lib{name}.so.{jetpack.cuda}")
    for name, version in ("cudnn", jetpack.cudnn), ("nvinfer", jetpack.tensorrt):
        board.write(f"{LIBRARIES}/lib{name}.so.{version}", "a library")
        board.link(f"{LIBRARIES}/lib{name}.so.{version.split('.')[0]}", f"lib{name}.so.{version}")
    board.write("/usr/local/cuda/bin/ptxas", "a program")
    board.write("/usr/local/cuda/nvvm/libdevice/libdevice.10.bc", "bitcode")


def whole_root(board):
    """The folder, taken for the whole of a board's files."""
    root = open_root(str(board.path))
    root.whole = True
    return root


class Verdict:
    """What the stack's rules make of these facts. No rule may fail on the way."""

    def __init__(self, stack, board=None, command="doctor"):
        ours = [r.id for r in all_rules() if ".stack." in r.check.__module__]
        board = read_board(open_root(None)) if board is None else board
        record = judge(record_from(command, board=board, stack=stack), only=ours)
        self.found = {finding.id: finding for finding in record.findings}
        self.alarms = {f.id for f in record.findings if f.severity in ("error", "warning")}
        self.passed, self.unchecked = dict(record.passed), dict(record.unchecked)
