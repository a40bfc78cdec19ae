"""The messages that jetbench knows. A module here is a topic with `SIGNS`."""

from jetbench.logs.signs import cuda, harmless, installing, memory, models, running
from jetbench.logs.signs.sign import Sign

__all__ = ["SIGNS", "Sign"]

SIGNS = tuple(
    sign for topic in (cuda, harmless, installing, memory, models, running) for sign in topic.SIGNS
)
