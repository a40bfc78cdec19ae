import random

import pytest

from jetbench.board.nvpmodel_conf import PowerMode, fastest, needs_reboot, parse_modes
from tests.support.board_specs import SPECS, Mode
from tests.support.boards import nvpmodel_conf

EDITED = """
# < POWER_MODEL ID=3 NAME=commented_out >
< PARAM TYPE=HWMON NAME=VDDIN_OC_LIMIT >
WARN /sys/somewhere/hwmon 1
<POWER_MODEL ID=17 NAME=7W_MINE>
CPU_ONLINE CORE_1 0
CPU_ONLINE  CORE_3   1
GPU_POWER_CONTROL_ENABLE GPU_PWR_CNTL_EN on
CPU_A57 MAX_FREQ 1200000
CPU_DENVER MAX_FREQ 1400000  # was 2000000
GPU MAX_FREQ 850000000
DLA_CORE MAX_FREQ 550000000
EMC MAX_FREQ 0
< PM_CONFIG DEFAULT=17 >
GPU MAX_FREQ 1
< FAN_CONFIG DEFAULT=quiet >
"""


def modes_from(*modes):
    return parse_modes(nvpmodel_conf(modes, modes[0].id))


def test_a_users_own_mode_is_read():
    assert parse_modes(EDITED) == [PowerMode(17, "7W_MINE", 2, 1400000, 850000000, None, {})]


def test_more_gpu_units_outweigh_a_higher_gpu_clock():
    modes = modes_from(
        Mode(2, "15W", 4, 1651200, 612000000, 0, 252), Mode(3, "25W", 8, 1497600, 408000000, 0, 240)
    )
    assert fastest(modes).name == "25W"


@pytest.mark.parametrize(
    "board, active, expected",
    [("agx-orin", 2, True), ("agx-orin", 3, False), ("agx-xavier", 1, True), ("nano", 1, False)],
)
def test_a_reboot_is_needed_when_the_gating_mask_changes(board, active, expected):
    modes = {mode.id: mode for mode in modes_from(*SPECS[board].modes)}
    assert needs_reboot(modes[active], modes[0]) is expected


@pytest.mark.parametrize("seed", range(20))
def test_spacing_comments_and_line_ends_change_nothing(seed):
    chance = random.Random(seed)
    clean = nvpmodel_conf(chance.choice(sorted(SPECS.values())).modes, 0)
    lines = []
    for line in clean.splitlines():
        spaced = chance.choice([" ", "  ", "\t"]).join(line.split())
        lines += [chance.choice(["", " "]) + spaced + chance.choice(["", " "])]
        lines += chance.choice(
            [[], [""], ["#< POWER_MODEL ID=44 NAME=OFF >"], ["# GPU MAX_FREQ 1"]]
        )
    assert parse_modes(chance.choice(["\n", "\r\n"]).join(lines)) == parse_modes(clean) != []


@pytest.mark.parametrize("seed", range(20))
def test_an_uncapped_mode_wins_whatever_its_id_and_name(seed):
    chance = random.Random(seed)
    best, *others = chance.sample(range(40), 6)
    capped = [
        Mode(number, "MAXN", chance.randint(1, 8), *(chance.randint(1, 2 * 10**9) for _ in "cge"))
        for number in others
    ]
    assert fastest(modes_from(*capped, Mode(best, "1W", 8))).id == best
