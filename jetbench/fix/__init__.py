"""Changes to the board and the stack, and their journal. Every command imports this file."""

from typing import TYPE_CHECKING, ContextManager, Optional, Union

from jetbench.fix.journal import pending_notice

if TYPE_CHECKING:
    from jetbench.board.root import Root

__all__ = ["holding", "pending_notice"]


def holding(root: "Root", mode: Optional[Union[str, int]], pin_clocks: bool) -> ContextManager:
    """Keep the board in a mode, given by id or name, and put it back however the block ends.

    Raises InputError, with the board as it was, if that cannot be done. Needs no root if the
    board is in that state already.
    """
    from jetbench.fix.hold import hold

    return hold(root, mode, pin_clocks)
