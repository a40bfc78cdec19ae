"""The sources of samples. A new one is a module here and a name in SOURCES."""

from jetbench.telemetry.sources.jtop import Jtop
from jetbench.telemetry.sources.nvml import Nvml
from jetbench.telemetry.sources.sysfs import Sysfs
from jetbench.telemetry.sources.tegrastats import Tegrastats

SOURCES = {source.name: source for source in (Jtop, Sysfs, Tegrastats, Nvml)}
