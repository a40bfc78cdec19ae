"""A record's `details`: the keys that only some commands have."""

from typing import Dict, List, Optional

from jetbench.compat import NotRequired, TypedDict
from jetbench.record.types import history as stored
from jetbench.record.types.board import ModeName
from jetbench.record.types.log import Log
from jetbench.record.types.model import Graph, Model, Tensor
from jetbench.record.types.profile import Profile, Program
from jetbench.record.types.result import Estimate
from jetbench.record.types.telemetry import Telemetry


class Method(TypedDict):
    cold: bool
    fps: Optional[float]
    device: Optional[str]
    threads: NotRequired[Optional[int]]
    memory_growth: bool
    idle_power_mw: Optional[float]


class Bottleneck(TypedDict):
    kind: str  # One of those in docs/idle-gpu.md.
    evidence: str


class Alternation(TypedDict):
    """How the processes of several models shared the board."""

    rounds_in_bursts: int
    rounds_in_turns: int
    rounds_started_at_once: NotRequired[int]  # The last. Their start-ups are in `trials` alone.
    rounds_without_leads: NotRequired[int]  # Their calls were timed straight after each pause.
    burst_s: NotRequired[float]  # The longest that was needed, with its untimed lead.
    why_turns: NotRequired[str]  # Where bursts would have served.


class TunedTask(TypedDict):
    metric: str
    max_loss: float
    inputs: int
    available: int
    reading: NotRequired[str]  # How the labels were matched to the outputs.


class Split(TypedDict, total=False):
    networks: int
    steps: int  # In numpy.
    lowest_score: Optional[float]  # From which the export suppresses.
    not_understood: str


class TensorRt(TypedDict, total=False):
    """As far as it was found before any `error`."""

    trtexec: Optional[str]
    version: str  # Of the bindings.
    trtexec_release: List[int]
    dla_cores: int
    error: str


class Tuning(TypedDict, total=False):
    goal: str
    metric: str
    baseline: str
    checked_samples: int
    not_installed: Dict[str, str]  # By package: why --install could not bring it.
    doubt: str
    winner: str
    out: str
    command: List[str]  # Of the program whose inputs these were.
    arguments: List[str]  # Of this `jetbench tune`.
    budget_s: float
    fps: float
    min_score: float
    task: TunedTask
    unused_labels: str  # Why the names of the input's folders were not taken as classes.
    split: Split
    raw_outputs: Dict[str, int]  # The bytes of each that is no part of a detector's detections.
    outputs: List[str]
    untried: List[str]  # For lack of time.
    unbuilt: List[str]  # For lack of time to build.
    build_budget_s: float
    tensorrt: TensorRt
    onnx_providers: List[str]
    prepared_for: str
    unproven: str  # A finalist that looked faster than the winner, in too few rounds.
    tied: List[str]  # The finalists that were not told apart from the winner.
    alternation: Alternation


class Obstacle(TypedDict):
    op: str  # With the way in which it is used, where that is what matters.
    count: int
    blocks: bool  # No release of the JetPack takes it. Otherwise its later ones do.
    first_tensorrt: Optional[str]
    first_jetpack: Optional[str]


class Network(TypedDict):
    file: str
    opset: int
    inputs: List[Tensor]
    outputs: List[Tensor]
    ops: Dict[str, int]


class Preparation(TypedDict, total=False):
    target: str
    out: str
    size_mib: float
    networks: List[Network]
    obstacles: List[Obstacle]
    split: Split
    doubt: str
    has_real_inputs: bool
    guessed: List[str]  # The inputs whose size nobody gave.


class TriedMode(ModeName):
    status: str
    reason: Optional[str]
    latency_p50_ms: Optional[float]
    energy_per_call_mj: Optional[float]
    power_mw: Optional[float]
    chosen: bool


class PlannedStep(TypedDict):
    id: str
    summary: str
    command: str
    note: str
    needs_reboot: bool
    where: str
    dockerfile: str
    status: str
    reason: NotRequired[str]


class FixOutcome(TypedDict, total=False):
    outcome: str
    in_force: List[str]
    undone: List[str]
    apply: str
    undo: str


class Gain(TypedDict):
    id: str
    metric: str
    before: float
    after: float
    speedup: Estimate


class ComparedFigure(TypedDict):
    a: float
    b: float
    ratio: Estimate


class Match(TypedDict):
    model: str
    variant: str
    batch: Optional[int]
    verdict: str
    runs: List[Optional[int]]
    metrics: Dict[str, ComparedFigure]


class Answers(TypedDict):
    verdict: str  # same, close, different or unknown
    evidence: str
    error: NotRequired[float]


class Effort(TypedDict):
    """What it would take in all to decide, if the ratio and the noise stay as they were seen."""

    runs: int
    seconds: NotRequired[float]


class Comparison(TypedDict):
    metric: str
    threshold_pct: float
    a: str
    b: str
    interleaved: bool
    matches: List[Match]
    ending: NotRequired[str]
    alternation: NotRequired[Alternation]
    answers: NotRequired[Answers]
    size_mib: NotRequired[List[float]]  # Of A and of B, on disk.
    to_decide: NotRequired[Effort]
    left_out: NotRequired[List[str]]
    assumed_spread_pct: NotRequired[float]  # Between runs, where each side is one profile.


class ModelDetails(TypedDict, total=False):
    model: Model
    method: Method
    bottleneck: Bottleneck
    program: Program
    profile: Profile
    members: List[str]  # Of a group.


class Details(ModelDetails, total=False):
    jetbench: str  # The release that wrote a record, where it is another.
    telemetry: Telemetry
    interrupted: bool
    graph: Graph
    log: Log
    exit_status: int
    write_error: str  # Why the watched program's output could not be passed on.
    tuning: Tuning
    preparation: Preparation
    power_modes: List[TriedMode]
    max_latency_ms: Optional[float]
    fix: FixOutcome
    plan: List[PlannedStep]
    other_findings: List[str]
    gains: List[Gain]
    verdict: str
    changes: List[stored.Change]
    comparison: Comparison
    models: Dict[str, ModelDetails]  # Where there are several, or of a suite.
    # Of a scheduled run.
    run: str
    board_id: str
    image: Optional[str]
    store: str
    night: stored.Incidents
    threshold: float
    gates: List[stored.Gate]
    budgets: List[stored.Budget]
    references: Dict[str, stored.Reference]  # By model, as is the next.
    live: Dict[str, Comparison]
    # Of the store.
    history: List[stored.Trend]
    runs: List[stored.ListedRun]
    clock_resets: List[stored.ClockReset]
    fleet: List[stored.FleetRow]
    baselines: List[stored.ShownBaseline]
