"""Stand-ins for nvpmodel and jetson_clocks, run inside a Machine as `nvidia_tools.py NAME ...`.

They prompt on stdin, exit with 0 after failed writes, and on R32 set the fan. `tools.json`, in
the folder that is on PATH, describes the board and may name one call that is to go wrong.
"""

import json
import os
import signal
import sys
from pathlib import Path

CPUS = "/sys/devices/system/cpu"
STATUS = Path("/var/lib/nvpmodel/status")
FOLDER = Path("/var/tools")
BOARD = json.loads((FOLDER / "tools.json").read_text())


def read(path):
    return Path(path).read_text().strip()


def cores():
    return [f"{CPUS}/cpu{core}" for core in range(BOARD["cores"])]


def online_cores():
    return [cpu for cpu in cores() if read(f"{cpu}/online") == "1"]


def clocks():
    cpus = [f"{cpu}/cpufreq/scaling_" for cpu in online_cores()]
    return [*cpus, BOARD["devfreq"] + "/"]


def write_all(writes, fault):
    for path, value in writes[: len(writes) // 2] if "half" in fault else writes:
        if (
            path.startswith(CPUS)
            and "/cpufreq/" in path
            and path.split("/cpufreq")[0] not in (online_cores())
        ):
            print(f"{path}: Device or resource busy")
            continue
        Path(path).write_text(str(value) + ("" if path == str(STATUS) else "\n"))
        if path.endswith("min_freq"):
            Path(path.replace("min_freq", "cur_freq")).write_text(f"{value}\n")
        Path(f"{CPUS}/online").write_text(f"0-{len(online_cores()) - 1}\n")


def nvpmodel(arguments):
    status = STATUS.read_text()
    active = BOARD["modes"][str(int(status[6:10]))]
    if arguments == ["-q"]:
        print(f"NV Power Mode: {active['name']}\n{active['id']}")
        return []
    assert arguments[0] == "-m" and len(arguments) == 2, "--force would reboot"
    mode = BOARD["modes"][arguments[1]]
    if mode["tpc_mask"] != active["tpc_mask"] or BOARD.get("always_asks"):
        print(f"NVPM WARN: Reboot required for changing to this power mode: {mode['id']}")
        print("NVPM WARN: DO YOU WANT TO REBOOT NOW? enter YES/yes to confirm:", flush=True)
        if sys.stdin.readline().strip().lower() == "yes":
            Path("/var/lib/rebooted").touch()
        print("NVPM ERROR: bad input!")
        sys.exit(234)
    writes = [(f"{cpu}/online", 1) for cpu in cores()]
    for cpu in cores():
        writes += [(f"{cpu}/cpufreq/scaling_min_freq", BOARD["lowest_khz"])]
        writes += [(f"{cpu}/cpufreq/scaling_max_freq", mode["cpu_khz"])]
    writes += [(f"{cpu}/online", 0) for cpu in cores()[mode["cores"] :]]
    writes += [(BOARD["devfreq"] + "/min_freq", BOARD["lowest_hz"])]
    writes += [(BOARD["devfreq"] + "/max_freq", mode["gpu_hz"])]
    return [*writes, (str(STATUS), f"pmode:{mode['id']:04}{status[10:]}")]


def jetson_clocks(arguments):
    pinned = {prefix + "min_freq": read(prefix + "max_freq") for prefix in clocks()}
    pinned.update(BOARD["pinned"])
    if not arguments:
        return list(pinned.items())
    if arguments[0] == "--restore":
        return [line.rsplit(":", 1) for line in read(arguments[1]).splitlines()]
    if arguments[0] == "--store":
        if os.path.exists(arguments[1]) and input("Can I overwrite it? Y/N:") != "Y":
            sys.exit(1)
        paths = [f"{cpu}/online" for cpu in cores()]
        paths += [f"{cpu}/cpufreq/scaling_min_freq" for cpu in cores()]
        paths += [BOARD["devfreq"] + "/min_freq", *BOARD["pinned"]]
        return [(arguments[1], "\n".join(f"{path}:{read(path)}" for path in paths))]
    return []


def main(name, *arguments):
    with (FOLDER / "calls").open("a") as log:
        log.write(" ".join([name, *arguments[: 2 if name == "nvpmodel" else 1]]) + "\n")
    is_due = len(read(FOLDER / "calls").splitlines()) == BOARD.get("faulty_call")
    fault = BOARD["fault"] if is_due else ""
    writes = globals()[name](list(arguments))
    write_all([] if "nothing" in fault else writes, fault)
    if "SIG" in fault:
        os.kill(os.getppid(), getattr(signal, fault.split()[-1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
