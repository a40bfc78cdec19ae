"""One reading of the board, whichever source took it."""

from typing import Dict, NamedTuple, Optional, Sequence

from jetbench.board.sensors.rails import total_power_mw
from jetbench.record import Use, names_for

METRICS = names_for(Use.SAMPLED)


class Sample(NamedTuple):
    """What a source did not give is None or empty. Offline cores are left out."""

    gpu_load_pct: Optional[float] = None
    gpu_clock_mhz: Optional[float] = None
    cpu_loads_pct: Sequence[float] = ()
    cpu_clocks_mhz: Sequence[float] = ()
    emc_clock_mhz: Optional[float] = None
    ram_used_mib: Optional[float] = None
    ram_total_mib: Optional[float] = None
    swap_used_mib: Optional[float] = None
    swap_total_mib: Optional[float] = None
    rails_mw: Dict[str, float] = {}
    temperatures_c: Dict[str, float] = {}  # Real sensors that are awake.

    @property
    def cpu_load_pct(self) -> Optional[float]:
        return _mean(self.cpu_loads_pct)

    @property
    def cpu_clock_mhz(self) -> Optional[float]:
        return _mean(self.cpu_clocks_mhz)

    @property
    def power_mw(self) -> Optional[float]:
        """The whole board's, or None if the rails seen do not make a total."""
        return total_power_mw(self.rails_mw)

    @property
    def max_temp_c(self) -> Optional[float]:
        return max(self.temperatures_c.values(), default=None)

    def metrics(self) -> Dict[str, float]:
        """The figures that results carry, without those that were not measured."""
        figures = {name: getattr(self, name) for name in METRICS}
        return {name: value for name, value in figures.items() if value is not None}


def _mean(values: Sequence[float]) -> Optional[float]:
    return sum(values) / len(values) if values else None
