"""From the files of a board and of a stack to the findings."""

import pytest

from jetbench.board import read_board
from jetbench.board.opening import open_root
from tests.stack.stand_ins import JETPACKS, LIBRARIES, Verdict, install_libraries, whole_root
from tests.support.boards import make_board
from tests.support.cli import jetbench, record_of

JP4, JP5, JP6 = JETPACKS["4.6.1"], JETPACKS["5.1.2"], JETPACKS["6.2"]


def board_with(tmp_path, jetpack):
    board = make_board(tmp_path, jetpack.board, l4t=jetpack.l4t)
    install_libraries(board, jetpack)
    return board


def verdict_on(site, root, jetpack):
    stack = site.read(root)
    stack["python"].update(version=jetpack.python, machine="aarch64")
    return Verdict(stack, read_board(root))


@pytest.mark.parametrize("jetpack", JETPACKS.values(), ids=list(JETPACKS))
def test_a_healthy_board_gives_no_alarm(site, tmp_path, jetpack):
    site.nvidia_stack(jetpack)
    verdict = verdict_on(site, whole_root(board_with(tmp_path, jetpack)), jetpack)
    assert {name: found.severity for name, found in verdict.found.items()} == {
        "gpu-memory-grab": "info"
    }
    assert {
        "cpu-only-wheel", "wheel-jetpack-mismatch", "wheel-python-mismatch", "ptx-jit",
        "cudnn-version-mismatch", "cuda-libs-missing", "libdevice-missing", "keras-tf-mismatch",
    } <= set(verdict.passed)  # fmt: skip


def test_a_folder_that_merely_lacks_cuda_could_not_be_checked(site, tmp_path):
    site.nvidia_stack(JP6)
    verdict = verdict_on(site, open_root(str(make_board(tmp_path, "agx-orin").path)), JP6)
    assert verdict.alarms == set()
    for name in "wheel-jetpack-mismatch", "cudnn-version-mismatch", "cuda-libs-missing":
        assert "given folder" in verdict.unchecked[name]
    assert "--root" in verdict.unchecked["gpu-not-working"]


def test_a_board_that_lacks_cuda_is_told_to_install_jetpack(site, tmp_path):
    site.nvidia_stack(JP6)
    verdict = verdict_on(site, whole_root(make_board(tmp_path, "agx-orin")), JP6)
    assert verdict.alarms == {"cuda-libs-missing"}
    assert "apt-get install nvidia-jetpack" in verdict.found["cuda-libs-missing"].fix


def test_an_empty_mount_point_in_a_jetpack_4_container_is_no_library(site, tmp_path):
    site.nvidia_stack(JP4)
    board = board_with(tmp_path, JP4)
    board.write("/.dockerenv", b"")
    board.write(f"{LIBRARIES}/libcudnn.so.{JP4.cudnn}", b"")
    found = verdict_on(site, whole_root(board), JP4).found["cuda-libs-missing"]
    assert "libcudnn.so.8:" in found.evidence and "--runtime nvidia" in found.fix


@pytest.mark.parametrize(
    "wheel, board, cause, advice",
    [
        (
            JP4._replace(cuda="10.0.326"),
            JP4,
            "wheel-jetpack-mismatch",
            "v461 tensorflow==2.7.0+nv22.1",
        ),
        (
            JP6._replace(cuda="12.2.140", cudnn="8.9.4", tensorflow="2.16.1+nv24.6"),
            JP6,
            "wheel-jetpack-mismatch",
            "v61 tensorflow==2.16.1+nv24.08",
        ),
        (
            JP4,
            JP4._replace(l4t="32.5.1", cudnn="8.0.0"),
            "cudnn-version-mismatch",
            "v45 tensorflow==2.5.0+nv21.6",
        ),
        (
            JP5._replace(capabilities=["compute_70"]),
            JP5,
            "ptx-jit",
            "v512 tensorflow==2.12.0+nv23.06",
        ),
    ],
)
def test_a_wheel_for_another_board_gives_one_cause_and_the_right_wheel(
    site, tmp_path, wheel, board, cause, advice
):
    site.nvidia_stack(wheel)
    verdict = verdict_on(site, whole_root(board_with(tmp_path, board)), board)
    assert verdict.alarms == {cause}
    assert advice in verdict.found[cause].fix.replace("'", "")


def test_a_snapshot_gives_the_same_findings_once_the_stack_is_gone(site, tmp_path):
    site.nvidia_stack(JP4._replace(numpy="2.0.1"))
    machine = ["--root", board_with(tmp_path, JP5).path, "--python", site.python]
    direct, _ = record_of("doctor", *machine)
    assert jetbench("snapshot", tmp_path / "saved.json", *machine).returncode == 0
    site.prefix.rename(tmp_path / "gone")
    replayed, _ = record_of("doctor", "--root", tmp_path / "saved.json")
    found = [finding["id"] for finding in replayed["findings"]]
    assert found == [finding["id"] for finding in direct["findings"]]
    assert {"numpy2-abi", "wheel-jetpack-mismatch"} <= set(found)
