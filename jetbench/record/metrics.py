"""The one table of metrics. A new one is a row here, and the code that measures it."""

import enum
from typing import List, NamedTuple

from jetbench.record.types.profile import STAGES
from jetbench.record.units import Unit, unit_of


class Use(enum.Flag):
    """Where a metric appears."""

    NONE = 0
    STARTUP = enum.auto()  # In the table of start-up. Measuring it takes no timed calls.
    CALLS = enum.auto()  # In the table of calls.
    BOARD = enum.auto()  # In the table and the charts of the board.
    SAMPLED = enum.auto()  # A telemetry sample has an attribute of this name.
    COMPARED = enum.auto()  # `compare` can decide by it.
    STORED = enum.auto()  # It has a history, and a suite can gate it. Lower must be better.
    BUDGET = enum.auto()  # A suite can give it a limit.
    KEY = enum.auto()  # Charted where there is room for a few only.
    CANDIDATES = enum.auto()  # In tune's table.
    FRAMES = enum.auto()  # A figure of a program's frames.
    IN_BURSTS = enum.auto()  # Short bursts of calls give it, so two models can alternate.


class Kind(NamedTuple):
    name: str  # It ends in its unit, which also gives its format.
    label: str  # In a row.
    uses: Use
    title: str = ""  # Of a chart, where the label with a capital will not do.
    column: str = ""  # Where the label is too long.
    more_is_better: bool = False
    signed: bool = False
    is_peak: bool = False  # Over a stretch of time it is the highest sample, not the mean.
    part_of: str = ""
    if_missing: str = "The model could not be called. Give its inputs with --shape or --input."

    @property
    def unit(self) -> Unit:
        return unit_of(self.name)

    @property
    def heading(self) -> str:
        return self.title or self.label[:1].upper() + self.label[1:]

    @property
    def heading_with_unit(self) -> str:
        return f"{self.heading} ({self.unit.symbol.strip()})" if self.unit.symbol else self.heading

    @property
    def column_label(self) -> str:
        return self.column or self.label

    @property
    def short_label(self) -> str:
        """Among the figures of models and programs alike."""
        return f"frame {self.label}" if self.name.startswith("frame_p") else self.column_label

    @property
    def row_label(self) -> str:
        return f"- {self.label}" if self.part_of else self.label


_STARTUP, _CALLS, _FRAMES = Use.STARTUP, Use.CALLS, Use.FRAMES
_LIMITED = Use.COMPARED | Use.BUDGET
_GUARDED = _LIMITED | Use.STORED
_CHIEF = _GUARDED | Use.KEY | Use.CANDIDATES
_TIMED = Use.CALLS | Use.IN_BURSTS
_SENSOR = Use.BOARD | Use.SAMPLED
_FEW_CALLS = "A process made too few calls for it. Raise --duration."
_NO_POWER = "The board's power could not be read; `jetbench infer` says why."

# In the order of the reports.
_TABLE = (
    Kind("import_s", "import", _STARTUP | _GUARDED, "Import time"),
    Kind("device_s", "device start-up", _STARTUP),
    Kind("load_s", "load", _STARTUP | _GUARDED | Use.KEY, "Load time"),
    Kind("load_read_s", "reading", _STARTUP, part_of="load_s"),
    Kind("load_parse_s", "protobuf parsing", _STARTUP, part_of="load_s"),
    Kind("load_build_s", "building the graph", _STARTUP, part_of="load_s"),
    Kind("load_restore_s", "restoring variables", _STARTUP, part_of="load_s"),
    Kind("first_call_s", "first call", _STARTUP | _GUARDED),
    Kind("ready_s", "start to first result", _STARTUP | _CHIEF, column="start-up"),
    Kind("peak_rss_mib", "peak memory (RSS)", _STARTUP | _CHIEF, "Peak memory", "memory"),
    Kind("memory_drop_mib", "drop in available memory", _STARTUP, column="memory drop"),
    Kind("load_protobuf_s", "pure-Python protobuf in the load", Use.NONE),
    Kind("protobuf_s", "pure-Python protobuf up to the first result", Use.NONE),
    Kind("latency_p50_ms", "p50", _TIMED | _CHIEF, "Median latency"),
    Kind("latency_p90_ms", "p90", _TIMED | _GUARDED, "p90 latency", if_missing=_FEW_CALLS),
    Kind("latency_p99_ms", "p99", _TIMED | _GUARDED, "p99 latency", if_missing=_FEW_CALLS),
    Kind("throughput_per_s", "throughput", _TIMED | _LIMITED, more_is_better=True),
    Kind("dropped_frames_pct", "frames dropped", _CALLS | Use.BUDGET),
    Kind("slowest_call_ms", "slowest call", Use.NONE),
    Kind("woken_late_pct", "time waiting to be woken", Use.NONE),
    Kind("duty_pct", "time in calls", Use.NONE),
    Kind("latency_drift_pct", "drift, first to last quarter", _CALLS, signed=True),
    Kind("rss_growth_mib", "memory growth", _CALLS, signed=True),
    Kind("cpu_cores", "CPU cores used", _CALLS | Use.CANDIDATES, column="cores"),
    Kind("gpu_load_pct", "GPU load", _CALLS | _SENSOR, column="GPU"),
    Kind("gpu_clock_mhz", "GPU clock", _SENSOR),
    Kind("cpu_load_pct", "CPU load", _SENSOR, column="CPU"),
    Kind("cpu_clock_mhz", "CPU clock", _SENSOR),
    Kind("emc_clock_mhz", "memory clock", Use.SAMPLED),
    Kind("ram_used_mib", "RAM in use", _SENSOR, column="RAM", is_peak=True),
    Kind("power_mw", "power", _CALLS | _SENSOR | Use.BUDGET, if_missing=_NO_POWER),
    Kind(
        "energy_per_call_mj",
        "energy a call",
        _CALLS | _CHIEF,
        column="energy",
        if_missing=_NO_POWER,
    ),
    Kind("energy_above_idle_mj", "above idle", _CALLS, signed=True, part_of="energy_per_call_mj"),
    Kind(
        "max_temp_c",
        "hottest sensor",
        _CALLS | _SENSOR | Use.BUDGET,
        column="heat",
        if_missing="No temperature could be read; `jetbench doctor` says why.",
        signed=True,
        is_peak=True,
    ),
    Kind("frames_per_s", "frame rate", _FRAMES | _LIMITED, more_is_better=True),
    Kind("frame_ms", "mean frame", _FRAMES | _GUARDED | Use.KEY, "Frame time"),
    Kind("frame_p50_ms", "p50", _FRAMES | _LIMITED, "Median frame time"),
    Kind("frame_p90_ms", "p90", _FRAMES | _GUARDED, "p90 frame time"),
    Kind("frame_p99_ms", "p99", _FRAMES | _GUARDED, "p99 frame time"),
    Kind("work_ms", "without waiting", _FRAMES | _GUARDED, "Frame time without waiting"),
    *(Kind(f"{stage}_ms", stage, _FRAMES | _LIMITED, part_of="frame_ms") for stage in STAGES),
    Kind("rss_mib", "the program's memory", Use.NONE),
    Kind("gpu_compute_p50_ms", "of that, computing", Use.NONE, "Median GPU compute time"),
    Kind("enqueue_p50_ms", "enqueueing, on the CPU", Use.NONE, "Median enqueue time"),
    Kind("build_s", "build time", Use.NONE),
    Kind("wall_s", "run time", Use.NONE),
    Kind("speedup", "speed-up", Use.NONE, more_is_better=True),
    Kind("speedup_over_function", "speed-up over tf.function", Use.NONE, more_is_better=True),
    Kind("slowdown", "in company, over alone", Use.NONE),
    Kind("accuracy_pct", "accuracy", Use.NONE, more_is_better=True),
    Kind("map_pct", "mAP", Use.NONE, "mAP", more_is_better=True),
    Kind("agreement_pct", "same top class", Use.NONE, more_is_better=True),
)
METRICS = {kind.name: kind for kind in _TABLE}


def kind_of(name: str) -> Kind:
    """A later release's metric goes by its bare name."""
    return METRICS.get(name) or Kind(name, name, Use.NONE, name)


def names_for(use: Use, calls_first: bool = False) -> List[str]:
    kinds = sorted(_TABLE, key=lambda kind: calls_first and Use.STARTUP in kind.uses)
    return [kind.name for kind in kinds if use in kind.uses]
