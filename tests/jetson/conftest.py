import pytest

from jetbench.board import read_board
from jetbench.board.root import LiveRoot


@pytest.fixture
def board():
    facts = read_board(LiveRoot())
    if not facts["is_jetson"] or facts["in_container"]:
        pytest.skip("needs a Jetson, outside any container")
    return facts
