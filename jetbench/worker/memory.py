"""This process's memory. getrusage will not do: its peak is inherited from the parent."""


def _status_mib(field: str) -> float:
    with open("/proc/self/status", "rb") as status:
        line = next(line for line in status if line.startswith(field.encode()))
    return int(line.split()[1]) / 1024


def peak_rss_mib() -> float:
    return _status_mib("VmHWM:")


def rss_mib() -> float:
    return _status_mib("VmRSS:")
