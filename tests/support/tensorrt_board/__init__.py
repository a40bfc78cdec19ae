"""Strict stand-ins for trtexec, the `tensorrt` package and CUDA, on a computer with no GPU.

`install` copies the modules beside this one into a folder, where they run in other processes.
What the real TensorRT has and they lack is an error too, never ignored.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support.models import cached

SOURCE = Path(__file__).resolve().parent
VERSIONS = {"8.0": "8.0.1.6", "8.2": "8.2.1.8", "8.5": "8.5.2.2", "10.3": "10.3.0"}
MODULES = {  # GPU, compute capability, SMs, MiB, DLA cores
    "nano": ("NVIDIA Tegra X1", "5.3", 1, 3955, 0),
    "xavier-nx": ("Xavier", "7.2", 6, 6857, 2),
    "orin-nano": ("Orin", "8.7", 8, 7620, 0),
    "orin-nx": ("Orin", "8.7", 8, 15536, 2),
    "agx-orin": ("Orin", "8.7", 16, 30592, 2),
}
SETTINGS = {
    "call_ms": {},  # A sleep in each execution, by "fp32", "fp16", "int8" or "dla".
    "build_s": 0,
    "swaps_outputs": False,
    "import_error": None,
    "aborts_on_import": False,
    "build_fault": None,
    "does_nothing": False,
}


class Board:
    def __init__(self, folder):
        self.folder = folder
        self.bin, self.site, self.lib = folder / "bin", folder / "site", folder / "lib"
        first = {"PATH": self.bin, "PYTHONPATH": self.site, "LD_LIBRARY_PATH": self.lib}
        self.environment = {
            name: os.pathsep.join(filter(None, [str(path), os.environ.get(name)]))
            for name, path in first.items()
        }

    def builds(self):
        """The arguments of every trtexec run that had --onnx."""
        return self._noted("builds")

    def calibrations(self):
        """The number of batches of every calibration through the Python API."""
        return self._noted("calibrations")

    def implicit_batch_engine(self, onnx_path, engine_path, max_batch):
        """An engine as a UFF or Caffe build gives: the first dimension is left out."""
        code = _program(self, "builder", "save_implicit_batch")
        arguments = map(str, (onnx_path, engine_path, max_batch))
        subprocess.run([sys.executable, "-I", "-c", code, *arguments], check=True)

    def _noted(self, name):
        path = self.folder / f"{name}.jsonl"
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


def install(folder, version, module="nano", **faults):
    """Fills the folder. Doing it again changes the board, and keeps its lists of builds."""
    assert set(faults) <= set(SETTINGS), faults
    assert faults.get("build_fault") in (None, "abort", "silent", "no tactic")
    board = Board(folder.resolve())
    standin = board.site / "tensorrt" / "_standin"
    for path in (board.bin, board.lib, standin):
        path.mkdir(parents=True, exist_ok=True)
    for path in SOURCE.glob("*.py"):
        shutil.copy2(str(path), str(standin))
    (standin / "__init__.py").write_text("")
    (standin.parent / "__init__.py").write_text(
        "from ._standin.bindings import *\nfrom ._standin.bindings import __version__\n"
    )
    facts = dict(zip(("gpu", "capability", "sms", "mib", "dla_cores"), MODULES[module]))
    facts.update(version=VERSIONS[version], folder=str(board.folder))
    facts.update(SETTINGS, libraries=sysconfig.get_path("purelib"), **faults)
    (standin / "board.json").write_text(json.dumps(facts))
    trtexec = board.bin / "trtexec"
    trtexec.write_text(f"#!{sys.executable} -I\n{_program(board, 'trtexec', 'main')}")
    trtexec.chmod(0o755)
    _install_cuda(board.lib, facts)
    return board


def _program(board, module, function):
    """It goes round tensorrt/__init__.py, since trtexec works even where the bindings do not."""
    return (
        f"import sys\nsys.path.insert(0, {str(board.site / 'tensorrt')!r})\n"
        f"from _standin.{module} import {function}\nsys.exit({function}(*sys.argv[1:]))\n"
    )


def _install_cuda(lib, facts):
    source = SOURCE / "cuda.c"

    def compile_both(folder):
        for name, part in (("libcuda.so.1", "-DDRIVER"), ("libcudart.so", "-DRUNTIME")):
            flags = ["-O2", "-shared", "-fPIC", "-pthread", part, f"-Wl,-soname,{name}"]
            subprocess.run(["cc", *flags, str(source), "-ldl", "-o", folder / name], check=True)

    built = cached(f"cuda-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}", compile_both)
    (lib / "gpu.txt").write_text("{capability} {sms} {mib} {gpu}\n".format(**facts))
    if not (lib / "libcuda.so.1").exists():
        # The driver finds gpu.txt beside itself. The runtime is one file, so one to a process.
        shutil.copy(str(built / "libcuda.so.1"), str(lib))
        (lib / "libcudart.so").symlink_to(built / "libcudart.so")
