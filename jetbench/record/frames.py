"""What both the rules and the report say of a profile."""

from typing import List, Optional

from jetbench.record.types.profile import CostlyLine, OtherThread, Profile, SourceLine


def frame_ms(profile: Profile) -> float:
    return sum(profile["stages"].values())


def share(profile: Profile, ms: float) -> float:
    return min(1.0, ms / frame_ms(profile))


def place_text(line: SourceLine) -> str:
    """As in: app.py:42, `cv2.imshow("out", frame)`."""
    place = f"{line['file']}:{line['line']}"
    return f"{place}, `{line['code']}`" if line["code"] else place


def holding_up(profile: Profile) -> Optional[OtherThread]:
    return next((thread for thread in profile["threads"] if thread["holds_up_frames"]), None)


def working_ms(thread: OtherThread) -> float:
    return sum(ms for stage, ms in thread["stages"].items() if stage != "waiting")


def stage_ms(profile: Profile, stage: str) -> float:
    """With as much of another thread's as the frames wait for."""
    thread, own = holding_up(profile), profile["stages"]
    if thread is None:
        return own[stage]
    awaited_ms = min(own["waiting"], working_ms(thread))
    if stage == "waiting":
        return own[stage] - awaited_ms
    return own[stage] + awaited_ms * thread["stages"][stage] / working_ms(thread)


def lines_of(profile: Profile, stage: str) -> List[CostlyLine]:
    return [line for line in profile["lines"] if line["stage"] == stage]
