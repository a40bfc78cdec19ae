"""The board: clocks, power, heat and storage."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "clocks-not-pinned",
        "warning",
        "The clocks are not pinned",
        "The governor lowers the GPU and CPU clocks when they idle, even between frames, so calls "
        "start slowly and their latency varies.",
        "After choosing the power mode, and again after every boot:\n    sudo jetson_clocks",
        "Expecting it to cure a slow load or a slow first call.",
    ),
    Cause(
        "power-mode",
        "warning",
        "The power mode limits the cores or clocks",
        "Each nvpmodel mode caps the number of cores and the CPU, GPU and memory clocks. Boards "
        "often ship in a mode below their fastest.",
        "List this board's modes, and choose the fastest that the power supply can feed:\n"
        "    grep '^< POWER_MODEL' /etc/nvpmodel.conf\n"
        "    sudo nvpmodel -m ID",
        "'nvpmodel -m 0' on every board. On an Orin Nano Super, mode 0 is 15 W and 2 is the "
        "fastest.",
        ("clocks-not-pinned",),
    ),
    Cause(
        "weak-power-supply",
        "error",
        "The power supply cannot carry the load",
        "When the input voltage sags under load, the board throttles or switches off with no "
        "message.",
        "Use a stronger supply and a short, thick cable; on a Nano, 5 V and 4 A through the barrel "
        "jack. Until then, use a lower power mode.",
        "MAXN and jetson_clocks, which draw even more.",
        ("over-current",),
    ),
    Cause(
        "over-current",
        "warning",
        "The board throttled itself for over-current",
        "When the current passes a limit or the voltage dips, the hardware cuts the clocks for a "
        "moment. Latency spikes although the board is cool.",
        "On a Nano, use a better supply and cable. On Xavier NX and Orin, lighten the load or try "
        "a mode with a power cap.",
        "A bigger fan. Hiding the notice.",
    ),
    Cause(
        "thermal-throttling",
        "warning",
        "The board is hot enough to throttle",
        "At its throttle temperature the board lowers its clocks, so a long run slows down.",
        "Check the fan and the airflow, or use a lower power mode. Measure only once the "
        "temperature has settled.",
        "jetson_clocks alone. Trusting a run of a few seconds.",
        ("clocks-not-pinned",),
    ),
    Cause(
        "sd-card-io",
        "info",
        "Files are read from a microSD card",
        "A card is much slower than an SSD, which shows in the first import and load after a boot.",
        "Move the Python environment, the models and any swap file to an NVMe or USB SSD.",
        "Blaming the card when the second load is as slow as the first.",
    ),
)
