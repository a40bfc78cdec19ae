"""Prints a GPU's load, clock and temperature. Its argument is the interval in seconds."""

import contextlib
import ctypes
import json
import os
import sys
import time
from typing import Any, Dict


def say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else value  # Bytes before version 11.5.


def first_visible_gpu(nvml: Any) -> Any:
    wanted = os.environ.get("CUDA_VISIBLE_DEVICES", "").partition(",")[0].strip()
    gpus = [nvml.nvmlDeviceGetHandleByIndex(index) for index in range(nvml.nvmlDeviceGetCount())]
    for index, gpu in enumerate(gpus):
        if wanted == str(index):
            return gpu
        if wanted.startswith("GPU-") and text(nvml.nvmlDeviceGetUUID(gpu)).startswith(wanted):
            return gpu
    return nvml.nvmlDeviceGetHandleByIndex(0)


def read(nvml: Any, gpu: Any) -> Dict[str, Any]:
    """NVML's power is the GPU's alone, never a board's total, so it is left out."""
    fields = {"gpu_load_pct": nvml.nvmlDeviceGetUtilizationRates(gpu).gpu}
    with contextlib.suppress(nvml.NVMLError):
        fields["gpu_clock_mhz"] = nvml.nvmlDeviceGetClockInfo(gpu, nvml.NVML_CLOCK_SM)
    # Each call is missing from some drivers or versions of the module.
    for name in ("nvmlDeviceGetTemperature", "nvmlDeviceGetTemperatureV"):
        with contextlib.suppress(nvml.NVMLError, AttributeError):
            degrees = getattr(nvml, name)(gpu, nvml.NVML_TEMPERATURE_GPU)
            return {**fields, "temperatures_c": {"gpu": degrees}}
    return fields


def main(interval_s: float) -> None:
    try:
        ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return say(error="NVIDIA's driver library libnvidia-ml.so.1 was not found", kind="absent")
    try:
        import pynvml
    except ImportError as error:
        return say(error=str(error), kind="not-installed")
    try:
        pynvml.nvmlInit()
        gpu = first_visible_gpu(pynvml)
        say(ready={"gpu": text(pynvml.nvmlDeviceGetName(gpu))})
        while True:
            say(sample=read(pynvml, gpu), t=time.monotonic())
            time.sleep(interval_s)
    except pynvml.NVMLError as error:
        say(error=f"the driver gave no GPU load: {error}", kind="failed")


if __name__ == "__main__":
    main(float(sys.argv[1]))
