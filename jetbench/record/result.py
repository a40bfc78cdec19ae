"""One measured thing: a model, called one way, on one device, at one batch size."""

from typing import Dict, List, NamedTuple, Optional, cast

from jetbench.compat import Json
from jetbench.record.types.result import Estimate, ResultDetails


class Metric(NamedTuple):
    """A value, with the bounds of its 95% interval where it has one."""

    value: float
    low: Optional[float] = None
    high: Optional[float] = None

    def to_dict(self) -> Estimate:
        return cast(Estimate, {key: n for key, n in self._asdict().items() if n is not None})


class Result:
    """Metrics by name; `details` holds the other JSON keys of the result."""

    def __init__(
        self,
        model: str,
        variant: str,
        *,
        device: Optional[str] = None,
        batch: Optional[int] = None,
        status: str = "ok",
        reason: Optional[str] = None,
        metrics: Optional[Dict[str, Metric]] = None,
        details: Optional[ResultDetails] = None,
    ) -> None:
        self.model = model
        self.variant = variant
        self.device = device
        self.batch = batch
        self.status = status
        self.reason = reason
        self.metrics = metrics or {}
        self.details: ResultDetails = details or {}

    def value(self, metric: str) -> Optional[float]:
        """The metric's value, or None if it was not measured."""
        return self.metrics[metric].value if metric in self.metrics else None

    def trial_figures(self, metric: str) -> List[float]:
        """One for each process; none unless every process has one that a ratio can be taken of."""
        figures = [trial.get(metric, 0) for trial in self.details.get("trials", [])]
        return figures if all(figure > 0 for figure in figures) else []

    def to_dict(self) -> Json:
        return {
            "model": self.model,
            "variant": self.variant,
            "device": self.device,
            "batch": self.batch,
            "status": self.status,
            **({"reason": self.reason} if self.reason else {}),
            "metrics": {name: metric.to_dict() for name, metric in self.metrics.items()},
            **self.details,
        }
