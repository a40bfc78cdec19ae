"""Whatever a board's files hold, reading gives JSON facts and no check breaks."""

import json
import random

import pytest

from jetbench.board.clocks import parse_show
from jetbench.board.power_mode import parse_query
from jetbench.board.sensors.clocks import parse_core_list
from tests.support.board_checks import AsIfLive, Checked
from tests.support.boards import SPECS, make_board

ODD = [b"", b"0", b"-1", b"\xff\xfe\0", b"9" * 19, b"9" * 5000, b"0-99999999", b"nan", b"[" * 2000]


def damaged(chance, data):
    cut = chance.randint(0, len(data))
    odd = chance.choice(ODD)
    return chance.choice([odd, data[:cut], data[cut:], data[:cut] + odd + data[cut:]])


@pytest.mark.parametrize("name", sorted(SPECS))
def test_damaged_files_break_no_reader_and_no_check(tmp_path, name):
    chance = random.Random(name)
    board = make_board(tmp_path, name)
    board.write("/etc/docker/daemon.json", '{"runtimes": {"nvidia": {}}}')
    files = {p: p.read_bytes() for p in sorted(board.path.rglob("*")) if p.is_file()}
    files = {path: data for path, data in files.items() if not path.is_symlink()}
    for _ in range(12):
        for path, data in files.items():
            path.write_bytes(damaged(chance, data) if chance.random() < 0.3 else data)
        facts = Checked(AsIfLive(board)).facts
        assert json.loads(json.dumps(facts, allow_nan=False)) == facts


@pytest.mark.parametrize("seed", range(20))
def test_any_set_of_cores_survives_the_kernels_list_form(seed):
    chance = random.Random(seed)
    edges = sorted(chance.sample(range(40), 6))
    spans = [(low, chance.choice([low, high])) for low, high in zip(edges[::2], edges[1::2])]
    text = ",".join(str(low) if low == high else f"{low}-{high}" for low, high in spans)
    assert parse_core_list(text) == [core for low, high in spans for core in range(low, high + 1)]


@pytest.mark.parametrize("seed", range(20))
def test_the_queried_mode_is_found_among_warnings(seed):
    chance = random.Random(seed)
    number = chance.randrange(20)

    def noise():
        return ["NVPM ERROR: Error opening /sys/kernel/cap: 13"] * chance.randrange(3)

    lines = [*noise(), "NV Power Mode: 30W_X", *noise(), str(number), *noise()]
    assert parse_query("\n".join(lines)) == {"id": number, "name": "30W_X"}


@pytest.mark.parametrize("seed", range(20))
def test_shown_clocks_hold_the_online_cores_in_any_order(seed):
    chance = random.Random(seed)
    online = sorted(chance.sample(range(12), 5))
    lines = [f"cpu{n}:  Governor=schedutil MinFreq={n} MaxFreq={n + 1} Idle" for n in range(12)]
    chance.shuffle(lines)
    shown = parse_show("\n".join([f"Online CPUs: {','.join(map(str, online))}", *lines]))
    assert shown["cpus"] == [{"core": n, "min_khz": n, "max_khz": n + 1} for n in online]
