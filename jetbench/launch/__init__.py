"""Starts, watches and ends workers."""

from jetbench.launch.environment import worker_environment
from jetbench.launch.process import Worker, attend, run_worker
from jetbench.launch.trial import Failure, Phase, Trial

__all__ = ["Failure", "Phase", "Trial", "Worker", "attend", "run_worker", "worker_environment"]
