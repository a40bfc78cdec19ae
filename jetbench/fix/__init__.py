"""Changes to the board and the stack, and their journal."""
