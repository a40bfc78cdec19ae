"""Prints the jtop service's samples. Its argument is the interval in seconds."""

import json
import os
import sys
import time
from typing import Any, Dict


def say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def leave(reason: str, kind: str = "failed") -> None:
    say(error=" ".join(reason.split()), kind=kind)
    os._exit(1)  # A clean exit would wait for a service that may be frozen.


def reason_for(error: Exception) -> str:
    if isinstance(error, (EOFError, ConnectionError)) or "Lost connection" in str(error):
        return "the connection to the service was lost"
    if "can't access" in str(error):
        return "this user may not open its socket, which takes membership of the group jtop"
    # jtop's advice is to reinstall its service, which is seldom what is needed.
    return str(error).partition("Please")[0].strip(". \n") or repr(error)


def gpu_fields(jetson: Any) -> Dict[str, float]:
    for _, gpu in jetson.gpu.items():
        # Through NVML, jtop gives load 0 for a failed call and mixes the units of the clock.
        if gpu.get("power_control") != "nvml":
            load, khz = gpu.get("status", {}).get("load"), gpu.get("freq", {}).get("cur")
            return {"gpu_load_pct": load, "gpu_clock_mhz": khz and khz / 1000}
    return {}


def cpu_fields(jetson: Any) -> Dict[str, Any]:
    """Core by core, since jtop's total is wrong."""
    cores = [core for core in jetson.cpu["cpu"] if core.get("online", True)]
    shares = [[core.get(key, 0) for key in ("user", "nice", "system", "idle")] for core in cores]
    return {
        "cpu_loads_pct": [sum(share[:3]) for share in shares if any(share)],  # All 0: no tick.
        "cpu_clocks_mhz": [c["freq"]["cur"] / 1000 for c in cores if c.get("freq", {}).get("cur")],
    }


def memory_fields(jetson: Any) -> Dict[str, float]:
    memory = dict(jetson.memory.items())
    emc_khz = memory.get("EMC", {}).get("cur")
    return {
        "ram_used_mib": memory["RAM"]["used"] / 1024,
        "emc_clock_mhz": emc_khz / 1000 if emc_khz else None,
    }


def sensor_fields(jetson: Any) -> Dict[str, Any]:
    rails = dict(jetson.power.get("rail", {}))
    total = jetson.power.get("tot", {})
    if "name" in total:  # Without a name it is jtop's own sum, which counts some rails twice.
        rails[total["name"]] = total
    return {
        "rails_mw": {name: rail["power"] for name, rail in rails.items() if "power" in rail},
        "temperatures_c": {name: zone["temp"] for name, zone in jetson.temperature.items()},
    }


def require_rate(jetson: Any, interval_s: float) -> None:
    granted_s = getattr(jetson, "interval", interval_s)  # Unset until the service has answered.
    if granted_s != interval_s:
        leave(f"another client holds it at one sample every {granted_s:g} s, not {interval_s:g} s")


def stream(jetson: Any, version: str, interval_s: float) -> None:
    try:
        jetson.start()
    except Exception as error:
        if "Mismatch" in str(error):
            leave(reason_for(error), "wrong-copy")
        require_rate(jetson, interval_s)
        raise
    require_rate(jetson, interval_s)
    say(ready={"version": version})
    jetson.board  # noqa: B018  Waits for the commands that jtop starts, which would disturb a run.
    jetson.ok()  # The first sample can be left over from another client.
    seen = jetson.uptime
    while jetson.ok():
        if jetson.uptime != seen:  # When the service is late, the old sample comes again.
            seen = jetson.uptime
            parts = (gpu_fields, cpu_fields, memory_fields, sensor_fields)
            say(t=time.monotonic(), sample={k: v for p in parts for k, v in p(jetson).items()})
    leave("the service stopped sending samples")


def main(interval_s: float) -> None:
    try:
        import jtop
    except Exception as error:
        leave(str(error), "not-installed")
    if jtop.__version__.split(".")[0] in ("1", "2", "3"):
        leave(f"version {jtop.__version__} is too old; 4.2 or later is needed", "wrong-copy")
    try:
        stream(jtop.jtop(interval=interval_s), jtop.__version__, interval_s)
    except Exception as error:
        leave(reason_for(error))


if __name__ == "__main__":
    main(float(sys.argv[1]))
