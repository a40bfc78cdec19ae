"""Causes that spoil a measurement rather than the model."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "busy-machine",
        "info",
        "Other programs were busy during the measurement",
        "They compete for the cores, and on a Jetson for memory bandwidth and the power budget "
        "too, so times come out longer and vary more.",
        "Unless they also run in production, stop them and measure again. To see them:\n"
        "    top -o %CPU",
        "Taking more runs: that narrows the interval around the wrong value.",
    ),
    Cause(
        "telemetry-gap",
        "info",
        "Telemetry was interrupted or came from another source",
        "A source of load, power and temperature readings failed. The timings are not affected. "
        "Figures cover only the time that has samples, and energy is left out across a gap.",
        "If it was jtop, close its other clients, such as a jtop screen, use the same version "
        "as its service, and look at the service:\n"
        "    systemctl status jtop.service\n"
        "Or read the kernel's files directly, with --telemetry sysfs.",
    ),
)
