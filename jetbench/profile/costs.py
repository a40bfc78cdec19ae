"""A thread's time as costs: so many seconds of one stage, at one stack."""

from typing import Iterator, List, NamedTuple, Optional

from jetbench.profile.loops import Calls, Loop, Samples
from jetbench.profile.sources import Sources
from jetbench.profile.spans import Role, Site, Stack
from jetbench.profile.stages import BLOCKED, HANDOFF, SLEEP, Stages, is_in_call, without_wrappers

PACED = "paced"  # Waiting for a live camera, or sleeping until the next frame is due.
WAITS = (PACED, SLEEP, HANDOFF, BLOCKED)

_STAGE_OF_ROLE = {
    Role.MODEL: "model",
    Role.LOAD: "model",
    Role.CAPTURE: "capture",
    Role.GRAB: "capture",
    Role.DISPLAY: "output",
    Role.OUTPUT: "output",
    Role.HANDOFF: HANDOFF,
    Role.PUT: BLOCKED,
}
_POLLS_PER_FRAME = 1.5


class Cost(NamedTuple):
    kind: str  # A stage, or one of WAITS.
    stack: Stack  # Empty where no sample fell.
    seconds: float
    site: Optional[Site] = None

    @property
    def stage(self) -> str:
        return "waiting" if self.kind in WAITS else self.kind


def costs_of_loop(loop: Loop, sources: Sources) -> List[Cost]:
    """They add up to the loop's seconds."""
    models = [without_wrappers(site.stack) for site in loop.calls if site.role is Role.MODEL]
    stages = Stages(sources, models, without_wrappers(loop.anchor.stack))
    costs = [cost for site, calls in loop.calls.items() for cost in _of_calls(site, calls, loop)]
    has_output = any(site.role in (Role.MODEL, Role.DISPLAY) for site in loop.calls)
    for (before, after), gap in loop.gaps.items():
        usual = _between(before.role, after.role) if has_output else "preprocess"
        # A queue that times out sends no span, so there such a sample does belong to the gap.
        around = [site.stack for site in (before, after) if site.role is not Role.HANDOFF]
        samples = {
            stack: seconds
            for stack, seconds in gap.samples.items()
            if not any(is_in_call(stack, call) for call in around)
        }
        if samples:
            costs += _of_samples(samples, stages, usual, gap.seconds / sum(samples.values()))
        else:
            costs.append(Cost(usual, (), gap.seconds))
    # The line that loads a model anew also frees the old one, which can take longer still.
    loading = {site.stack[-1][:3] for site in loop.calls if site.role is Role.LOAD}
    return [
        cost._replace(kind="model") if cost.stack and cost.stack[-1][:3] in loading else cost
        for cost in costs
    ]


def costs_of_samples(samples: Samples, sources: Sources) -> List[Cost]:
    """For a thread with no loop that the agent could see."""
    return _of_samples(samples, Stages(sources, [], ()), "preprocess", 1)


def _of_samples(samples: Samples, stages: Stages, usual: str, scale: float) -> List[Cost]:
    stacks = ((without_wrappers(stack), seconds) for stack, seconds in samples.items())
    return [Cost(stages.of(stack, usual), stack, seconds * scale) for stack, seconds in stacks]


def _between(before: Role, after: Role) -> str:
    leads_to_a_model = after is Role.MODEL and before is not Role.MODEL
    return "preprocess" if leads_to_a_model or before is Role.CAPTURE else "postprocess"


def _of_calls(site: Site, calls: Calls, loop: Loop) -> Iterator[Cost]:
    stack = without_wrappers(site.stack)
    if site.role is Role.SLEEP:
        yield Cost(_kind_of_sleep(calls, loop), stack, calls.seconds, site)
        return
    if calls.saving_s:
        yield Cost(SLEEP, (), calls.saving_s)  # jetbench's own work, and no line's.
    working_s = min(calls.part_s, calls.seconds) if site.can_pause else calls.seconds
    yield Cost(_STAGE_OF_ROLE[site.role], stack, working_s, site)
    if working_s < calls.seconds:
        kind = SLEEP if site.role is Role.OUTPUT else PACED
        yield Cost(kind, stack, calls.seconds - working_s, site)


def _kind_of_sleep(calls: Calls, loop: Loop) -> str:
    """One that keeps a pace asks for another time each frame; one that polls comes in bursts."""
    mean = calls.part_s / calls.count
    if calls.part_squares / calls.count > mean**2 * (1 + 1e-9):
        return PACED
    return HANDOFF if calls.count > _POLLS_PER_FRAME * loop.frames else SLEEP
