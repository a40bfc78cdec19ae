"""The messages that jetbench knows. A module here is a topic with `MESSAGES`."""

from jetbench.logs.messages import cuda, harmless, installing, memory, models, running
from jetbench.logs.messages.message import Message

__all__ = ["MESSAGES", "Message"]

MESSAGES = tuple(
    message
    for topic in (cuda, harmless, installing, memory, models, running)
    for message in topic.MESSAGES
)
