"""Where a watched program's frames went."""

from typing import List

from jetbench.record import Record, Result, number, quantity
from jetbench.record.frames import holding_up, place_text, share, stage_ms, working_ms
from jetbench.record.types.profile import STAGES, CostlyLine, ModelUse, Profile
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.text import shortened

LISTED_LINES = 8
_LINES_ON_A_SCREEN = 5
_LISTED_SHARE = 0.01
_LONGEST_CODE = 90
_MOST_OF_A_FRAME = 0.95  # Beyond it, the bound on a gain says nothing.
_START_UP = ("import_s", "load_s", "first_call_s")


def profile_sentence(profile: Profile, result: Result, saving_ms: float) -> str:
    """`saving_ms` of each frame is jetbench's own, and no limit to a gain."""
    rate = result.metrics["frames_per_s"].value
    opening = f"{rate:.0f}" if rate >= 100 else f"{rate:.1f}" if rate >= 1 else number(rate)
    opening += " frames a second."
    model = share(profile, stage_ms(profile, "model"))
    if profile["keeps_up"]:
        waiting = share(profile, profile["stages"]["waiting"])
        return (
            f"{opening} The program keeps up with its source, and waits for {waiting:.0%} of a "
            f"frame. The model is {model:.0%}; a faster one would only add to the waiting."
        )
    is_held_up = holding_up(profile) is not None
    lines = [each for each in profile["lines"] if not (is_held_up and each["stage"] == "waiting")]
    if lines:
        top = lines[0]
        awaited_ms = profile["stages"]["waiting"] if "thread" in top else top["ms_per_frame"]
        part = share(profile, min(top["ms_per_frame"], awaited_ms))
        opening += f" {part:.0%} of a frame is {place_text(_short(top))}"
        opening += ", in a thread that the frames wait for." if "thread" in top else "."
    if not profile["models"]:
        return f"{opening} No call of a model that jetbench knows was seen."
    if all(each["style"] == "tuned folder" for each in profile["models"]):
        return f"{opening} The model, from its tuned folder, is {model:.0%}."
    unwatched = model / max(model, 1 - share(profile, saving_ms))
    if unwatched > _MOST_OF_A_FRAME:
        return f"{opening} Calling the model is {model:.0%}, so only that is worth tuning."
    gain = 1 / (1 - unwatched)
    return f"{opening} The model is {model:.0%}, so tuning it could gain {gain:.1f}x at most."


def _short(line: CostlyLine) -> CostlyLine:
    short = line.copy()
    short["code"] = shortened(line["code"], _LONGEST_CODE)
    return short


def frame_blocks(record: Record) -> List[Block]:
    profile = record.details.get("profile")
    if not profile or "night" in record.details:
        return []
    result = record.results[0]
    rows = [
        [stage, quantity("_ms", ms), f"{share(profile, ms):.0%}"]
        for stage, ms in ((stage, profile["stages"][stage]) for stage in STAGES)
    ]
    times = [
        f"{label} {quantity('_ms', result.value(name))}"
        for label, name in [
            ("mean", "frame_ms"),
            *((f"p{n}", f"frame_p{n}_ms") for n in (50, 90, 99)),
        ]
        if name in result.metrics
    ]
    notes = [
        f"A frame: {', '.join(times)}. It is counted at {place_text(profile['frame_starts_at'])}.",
        _start_up(result),
    ]
    if profile["workers"] > 1:
        notes.append(
            f"Up to {profile['workers']} workers run this loop at once; the rate is their sum."
        )
    for thread in profile["threads"]:
        working = working_ms(thread)
        held = (
            "The frames wait for it."
            if thread["holds_up_frames"]
            else "It is not part of the frame."
        )
        notes.append(
            f"The thread of {thread['name']} works {quantity('_ms', working)} a frame. {held}"
        )
    runs = result.details.get("runs", 1)
    of_which = f", in the first of {runs} runs" * (runs > 1)
    heading = Heading(f"A frame by stage ({profile['frames']} frames{of_which})")
    return [heading, Table([], rows), Text("\n".join(notes))]


def _start_up(result: Result) -> str:
    labels = dict(zip(_START_UP, ("imports", "loading", "first call")))
    parts = [f"{labels[n]} {quantity(n, result.value(n))}" for n in labels if n in result.metrics]
    ready = quantity("_s", result.value("ready_s"))
    return f"Start-up, which is in no frame: {ready}" + (
        f" ({', '.join(parts)})." if parts else "."
    )


def listed_lines(profile: Profile) -> List[CostlyLine]:
    lines = profile["lines"][:LISTED_LINES]
    return [_short(each) for each in lines if share(profile, each["ms_per_frame"]) >= _LISTED_SHARE]


def lines_blocks(record: Record, most: int = LISTED_LINES) -> List[Block]:
    profile = record.details.get("profile")
    if not profile or "night" in record.details:
        return []
    rows = [
        [
            quantity("_ms", line["ms_per_frame"]),
            line["stage"] + " (other thread)" * ("thread" in line),
            "{file}:{line}: {code}".format(**line),
        ]
        for line in listed_lines(profile)[:most]
    ]
    blocks: List[Block] = [Heading("Costliest lines"), Table(["a frame", "stage", "line"], rows)]
    if "no_lines" in profile:
        blocks.append(Text(f"These are the timed calls alone, since {profile['no_lines']}."))
    return blocks if rows else []


def profile_table(record: Record) -> List[Block]:
    """The costliest lines, under the stages in a sentence."""
    profile = record.details.get("profile")
    if not profile or "night" in record.details:
        return []
    stages = sorted(profile["stages"].items(), key=lambda item: -item[1])
    shares = [f"{n} {share(profile, ms):.0%}" for n, ms in stages if share(profile, ms) >= 0.005]
    result = record.results[0]
    said = f"A frame takes {quantity('_ms', result.value('frame_ms'))}: {', '.join(shares)}."
    return [Text(f"{said}\n{_start_up(result)}"), *lines_blocks(record, _LINES_ON_A_SCREEN)]


def model_calls_blocks(record: Record) -> List[Block]:
    profile = record.details.get("profile")
    if not (profile and profile["models"]) or "night" in record.details:
        return []

    def row(use: ModelUse) -> List[str]:
        times = (quantity("_ms", ms) for ms in (use["ms_per_call"], use["ms_per_frame"]))
        return [
            use["model"],
            use["style"],
            str(use["calls"]),
            *times,
            f"{use['file']}:{use['line']}",
        ]

    header = ["model", "called by", "calls", "a call", "a frame", "at"]
    return [
        Heading("Model calls"),
        Table(header, [*map(row, profile["models"] + profile["loads"])]),
    ]
