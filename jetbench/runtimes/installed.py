"""What this machine and interpreter can run."""

import os
from typing import Collection, Dict, List, Optional

from jetbench.measure.workers import Workers
from jetbench.record import Facts
from jetbench.tune import extras

_EXTRAS_OF_RUNTIME = {
    "tflite": ("litert",),
    "onnx": ("tf2onnx", "onnxruntime"),
    "tensorrt": ("tf2onnx", "polygraphy"),
}


class Survey:
    def __init__(self, stack: Facts, workers: Workers) -> None:
        self.stack = stack
        self._workers = workers
        self._pins = extras.pins_for(stack)
        self.facts = self._probe()

    def install_for(self, runtimes: Collection[str]) -> None:
        if "tensorrt" not in self.facts:
            runtimes = [runtime for runtime in runtimes if runtime != "tensorrt"]
        for extra in sorted(
            {e for runtime in runtimes for e in _EXTRAS_OF_RUNTIME.get(runtime, ())}
        ):
            if not self.has(extra) and extra in self._pins:
                self._workers.clock.show(f"installing {' '.join(self._pins[extra])}")
                extras.install(self._pins[extra], self.stack)
        self.facts = self._probe()

    def has(self, extra: str) -> bool:
        return self.is_own(extra) or self.private_folder(extra) is not None

    def is_own(self, extra: str) -> bool:
        return any(module in self.facts.get("own", ()) for module in extras.MODULES[extra])

    def private_folder(self, extra: Optional[str]) -> Optional[str]:
        """None where the stack has its own copy, or the extra is not installed."""
        if extra is None or self.is_own(extra) or extra not in self._pins:
            return None
        folder = extras.folder_of(self._pins[extra], self.stack)
        return folder if os.path.isdir(folder) else None

    def requirements(self, extra: Optional[str]) -> List[str]:
        """What a result that runs on this extra, or else on TensorFlow, needs."""
        if extra and self.private_folder(extra):
            needed = list(self._pins[extra])
        elif extra and self.is_own(extra):
            own = next(name for name in extras.MODULES[extra] if name in self.facts["own"])
            needed = [own.replace("_", "-")]
        else:
            needed = [f"tensorflow=={self.stack['tensorflow']['version']}"]
        return ["numpy", *needed, *(["tensorrt"] if extra == "polygraphy" else [])]

    def _probe(self) -> Facts:
        folders: Dict[str, str] = {
            e: extras.folder_of(p, self.stack) for e, p in self._pins.items()
        }
        modules = [name for names in extras.MODULES.values() for name in names]
        arguments = {"modules": modules, "folders": sorted(folders.values())}
        reports = self._workers.run("looking for runtimes", "find_runtimes", arguments).reports
        reports.pop("memory_drop_mib")
        return reports
