"""What is seen of a program: places in its code, and the calls that the agent timed."""

import enum
from typing import NamedTuple, Optional, Tuple

from jetbench.compat import Json
from jetbench.record.types.profile import Camera


class Place(NamedTuple):
    file: str
    function: str
    line: int
    offset: int  # In the function's bytecode, which unlike lines is in the order of evaluation.


Stack = Tuple[Place, ...]  # Outermost first.


class Role(enum.Enum):
    MODEL = "model"
    LOAD = "load"
    CAPTURE = "capture"
    GRAB = "grab"  # Takes a frame from the camera, perhaps only to drop it.
    DISPLAY = "display"  # Shows or writes a whole frame.
    OUTPUT = "output"
    SLEEP = "sleep"
    HANDOFF = "handoff"  # Waits for another thread or process.
    PUT = "put"
    COUNT = "count"  # No call, but what became of one under --use.


class Site:
    """One call in the program, by its whole stack and by what it calls. Equal only to itself."""

    def __init__(self, note: Json) -> None:
        self.role = Role(note["role"])
        self.stack: Stack = tuple(Place(*each) for each in note.get("stack", ()))
        self.name: str = note.get("name", "")
        self.path: str = note.get("path", "")
        self.style: str = note.get("style", "")
        self.signature: str = note.get("signature", "")
        self.outputs: Tuple[str, ...] = tuple(note.get("outputs", ()))
        self.camera: Optional[Camera] = note.get("camera")
        self.saved_inputs: str = note.get("saved_inputs", "")  # How the names of its files begin.

    @property
    def can_pause(self) -> bool:
        """Whether its time off the CPU is a wait: a file's decoder works in other threads."""
        return self.camera["is_live"] if self.camera else self.style == "pause"


class Span(NamedTuple):
    site: Site
    thread: int
    start: float  # On the monotonic clock, which all processes share.
    end: float
    part: float  # A camera's CPU time; the sleep asked for; the model's own time in predict().
    tracing: float
    saving: float = 0.0  # What --save-inputs took, right after the end.

    @property
    def resumed(self) -> float:
        return self.end + self.saving
