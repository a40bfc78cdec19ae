"""Output of real boards. A capture's name says what it shows."""

import csv
import itertools
import re

import pytest

from jetbench.board import read_board
from jetbench.board.power_mode import parse_query
from tests.support.board_checks import AsIfLive, Checked
from tests.support.board_specs import SPECS, Mode
from tests.support.boards import Folder, make_board, nvpmodel_conf

FAMILIES = {spec.family for spec in SPECS.values()}
QUERIED = {
    "agx-orin-unknown-mode-not-set": None,
    "agx-xavier-r32-root": {"id": 0, "name": "MAXN"},
    "agx-xavier-r32.6.1-nonroot": {"id": 7, "name": "MODE_15W_DESKTOP"},
    "nano-r32-root": {"id": 0, "name": "MAXN"},
    "orin-nano-super-r36.4.3-verbose": {"id": 1, "name": "25W"},
    "orin-nano-super-r39.2.1-25w": {"id": 1, "name": "25W"},
    "orin-nano-super-r39.2.1-maxn-super": {"id": 2, "name": "MAXN_SUPER"},
    "thor-r38-120w": {"id": 1, "name": "120W"},
    "thor-r38-maxn": {"id": 0, "name": "MAXN"},
    "xavier-nx-r32-verbose": {"id": 2, "name": "MODE_15W_6CORE"},
    "xavier-nx-r32.4.3-root": {"id": 2, "name": "MODE_15W_6CORE"},
}
FASTEST_IF_NOT_0 = {"xavier-nx": 8, "orin-nano-super-8gb": 2}


def captures(field_data, kind):
    files = sorted((field_data / "captures" / kind).iterdir())
    assert files
    return files


def bare_jetson(folder):
    board = Folder(folder)
    board.write("/dev/nvmap", "")
    return board


def test_every_compatible_and_model_names_its_family(field_data, tmp_path):
    for capture in captures(field_data, "device-tree"):
        board = bare_jetson(tmp_path / capture.name)
        kind = "model" if ".model" in capture.name else "compatible"
        board.write(f"/proc/device-tree/{kind}", capture.read_bytes())
        family = next(family for family in FAMILIES if capture.name.startswith(family))
        assert read_board(board.root)["family"] == family, capture.name


def test_every_release_file_gives_its_release(field_data, tmp_path):
    board = Folder(tmp_path)
    for capture in captures(field_data, "nv-tegra-release"):
        board.write("/etc/nv_tegra_release", capture.read_bytes())
        facts = read_board(board.root)
        assert facts["l4t"] == re.search(r"-r(\d+\.\d+\.\d+)", capture.name).group(1)
        assert (
            facts["jetpack"][0]
            == {32: "4", 34: "5", 35: "5", 36: "6", 39: "7"}[int(facts["l4t"][:2])]
        )


def test_every_core_package_version_gives_its_release(field_data, tmp_path):
    board, seen = Folder(tmp_path), 0
    for capture in captures(field_data, "dpkg"):
        for version in re.findall(r"nvidia-l4t-core +(\S+)", capture.read_text()):
            board.write("/var/lib/dpkg/status", f"Package: nvidia-l4t-core\nVersion: {version}")
            assert f"-r{read_board(board.root)['l4t']}" in capture.name
            seen += 1
    assert seen


def test_every_answer_of_nvpmodel_gives_its_mode(field_data):
    answers = {c.stem: parse_query(c.read_text()) for c in captures(field_data, "nvpmodel-q")}
    assert answers == QUERIED


def test_every_status_file_gives_its_mode(field_data, tmp_path):
    board = bare_jetson(tmp_path)
    for capture in captures(field_data, "nvpmodel-status"):
        board.write("/var/lib/nvpmodel/status", capture.read_bytes())
        assert read_board(board.root)["power_mode"]["id"] == int(capture.read_text()[6:10])


def test_every_output_of_jetson_clocks_shows_whether_it_is_in_force(field_data, tmp_path):
    board = bare_jetson(tmp_path)
    for capture in captures(field_data, "jetson-clocks-show"):
        facts = read_board(AsIfLive(board, {"jetson_clocks": capture.read_text()}))
        expected = None if "nonroot" in capture.name else "-pinned" in capture.name
        assert facts.get("clocks_pinned") is expected, capture.name


@pytest.mark.parametrize(
    "capture, name, mode, applied",
    [
        ("orin-r36.4.4-maxn-super-but-capped", "orin-nano-super", 2, False),
        ("orin-nano-super-r36-maxn-super-pinned-fan", "orin-nano-super", 2, True),
        ("orin-nano-super-r39.2.1-25w-unpinned", "orin-nano-super", 1, True),
        ("agx-orin-r36-30w-pinned", "agx-orin", 2, True),
        ("agx-orin-r36.4.3-50w-unpinned-oem-carrier", "agx-orin", 3, True),
        ("orin-nx-r35-maxn-pinned-overclocked", "orin-nx", 0, True),
        ("orin-nx-r35-maxn-unpinned", "orin-nx", 0, True),
        ("nano-r32-5w-pinned", "nano", 1, True),
        ("thor-r38-maxn-pinned", "thor", 0, True),
    ],
)
def test_real_clocks_are_judged_against_their_mode(
    field_data, tmp_path, capture, name, mode, applied
):
    board = make_board(tmp_path, name)
    board.set_mode(mode)
    board.remove("/sys")
    shown = (field_data / "captures" / "jetson-clocks-show" / f"{capture}.txt").read_text()
    checked = Checked(AsIfLive(board, {"jetson_clocks": shown}))
    assert "power-mode-not-applied" in (checked.passed if applied else checked.alarms)


def stock_boards(field_data):
    with (field_data.parent / "reference" / "power-modes.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    numbers = ("cores_online", "cpu_max_khz", "gpu_max_hz", "emc_max_hz", "tpc_pg_mask")
    for (board, _), group in itertools.groupby(rows, lambda row: (row["board"], row["l4t"])):
        yield (
            board,
            [
                Mode(int(row["mode_id"]), row["name"], *(int(row[n]) for n in numbers if row[n]))
                for row in group
            ],
        )


def test_every_stock_board_is_sent_to_its_fastest_mode_from_any_other(field_data, tmp_path):
    board, boards = bare_jetson(tmp_path), list(stock_boards(field_data))
    assert len(boards) == 15
    for name, modes in boards:
        best = FASTEST_IF_NOT_0.get(name, 0)
        board.write("/etc/nvpmodel.conf", nvpmodel_conf(modes, 0))
        for mode in modes:
            board.write("/var/lib/nvpmodel/status", f"pmode:{mode.id:04}")
            checked = Checked(board.root)
            assert checked.facts["fastest_power_mode"]["id"] == best, name
            if mode.id == best:
                assert "power-mode" in checked.passed, name
            else:
                assert f"sudo nvpmodel -m {best}\n" in checked.found["power-mode"].fix, name
