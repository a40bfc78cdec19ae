"""From a slow program to a fast one: each of the three commands prints the next."""

import os
from typing import List, Optional, Sequence

from jetbench.record import Record, quantity
from jetbench.record.commands import command_line
from jetbench.record.frames import share, stage_ms
from jetbench.record.types.profile import Program, UsedFolder
from jetbench.report.blocks import Block, Heading, Text

_WORTH_TUNING = 0.25  # The model's share of a frame.
_WORTH_LOADING_LESS_S = 5


def use_command(folder: str, command: Optional[Sequence[str]]) -> str:
    return command_line(
        "jetbench", "watch", "--use", folder, "--", *(command or ["python3", "app.py"])
    )


def next_step_blocks(record: Record) -> List[Block]:
    program = record.details.get("program")
    if not program or "night" in record.details:
        return []
    lines = _after_saving(program) or _before_saving(record, program)
    blocks: List[Block] = [Heading("Next"), Text("\n".join(lines))] if lines else []
    for used in program.get("used", []):
        if used["replaced"]:
            blocks += [
                Heading(f"In place of {used['original']}"),
                Text("\n".join(_use_lines(used))),
            ]
    return blocks


def _before_saving(record: Record, program: Program) -> List[str]:
    profile = record.details.get("profile")
    if not profile or "tunable" not in program or "used" in program:
        return []
    is_slow = (
        not profile["keeps_up"] and share(profile, stage_ms(profile, "model")) >= _WORTH_TUNING
    )
    if not (is_slow or (record.results[0].value("load_s") or 0) >= _WORTH_LOADING_LESS_S):
        return []
    options = ["--save-inputs", "inputs.npz"]
    if "stopped_after_s" in program:
        options += ["--duration", f"{program['stopped_after_s']:g}"]
    return [
        "To speed the model up with no edit, first keep some of its real inputs:",
        command_line("jetbench", "watch", *options, "--", *program["command"]),
    ]


def _after_saving(program: Program) -> List[str]:
    if "no_saved_inputs" in program:
        return [f"No inputs were saved: {program['no_saved_inputs']}."]
    if "saved_inputs" not in program:
        return []
    saved, model = program["saved_inputs"], program.get("tunable")
    kept = "{file} has {samples} inputs from {calls} calls of {model}.".format(**saved)
    if saved.get("ms_per_frame"):
        kept += f" Saving took {quantity('_ms', saved['ms_per_frame'])} a frame, shown as waiting."
    if model is None:
        kept += " No one file holds that model as the program runs it, so save it, and load that."
    unsaved = "MODEL", ["--python", saved["python"]]
    path, options = (model["path"], model["options"]) if model else unsaved
    out = f"{os.path.splitext(os.path.basename(path))[0]}-tuned"
    path, file = (
        os.path.join(".", each) if each[0] == "-" else each for each in (path, saved["file"])
    )
    return [
        f"{kept} To find its fastest form, checked on those:",
        command_line("jetbench", "tune", path, "--input", file, "--out", out.lstrip("-"), *options),
    ]


def _use_lines(used: UsedFolder) -> List[str]:
    missed = sum(used["fell_back"].values())
    lines = [f"The tuned folder served {used['served']} calls, and the original {missed}."]
    lines += [f"{count} because {reason}." for reason, count in used["fell_back"].items()]
    if used["served"] and used.get("dropped_outputs"):
        dropped = ", ".join(used["dropped_outputs"])
        lines.append(f"It was tuned with --output, so the program did not get {dropped}.")
    if used["original_loaded_for"]:
        lines.append(f"The original had to be loaded, for {used['original_loaded_for'][0]}.")
    if used["served"]:
        loader = ascii(os.path.join(used["folder"], "load.py"))
        lines += [
            "To make this permanent, put these lines at the top of the program:",
            "    import runpy",
            f"    runpy.run_path({loader})['drop_in']()",
        ]
    return lines
