import pytest

from jetbench.board import read_board
from tests.support.boards import SPECS, Folder, make_board

RELEASE = "# R{} (release), REVISION: {}, GCID: 1, BOARD: generic, EABI: aarch64"


def facts_of(tmp_path, files):
    folder = Folder(tmp_path)
    for path, content in files.items():
        folder.write(path, content)
    return read_board(folder.root)


@pytest.mark.parametrize(
    "name, title, capability, jetpack",
    [
        ("nano", "Jetson Nano", "5.3", "4.6.4"),
        ("tx2", "Jetson TX2", "6.2", "4.6.4"),
        ("xavier-nx", "Jetson Xavier NX", "7.2", "5.1.2"),
        ("agx-xavier", "Jetson AGX Xavier", "7.2", "4.5.1"),
        ("orin-nano", "Jetson Orin Nano", "8.7", "5.1.2"),
        ("orin-nano-super", "Jetson Orin Nano Super", "8.7", "6.2"),
        ("orin-nx", "Jetson Orin NX", "8.7", "6.0"),
        ("agx-orin", "Jetson AGX Orin", "8.7", "6.2"),
        ("thor", "Jetson Thor", "11.0", "7.0"),
    ],
)
def test_a_board_is_known_on_the_host_and_in_a_container(
    tmp_path, name, title, capability, jetpack
):
    board = make_board(tmp_path, name)
    host = read_board(board.root)
    assert (host["name"], host["compute_capability"], host["jetpack"]) == (
        title,
        capability,
        jetpack,
    )
    assert (host["family"], host["in_container"]) == (SPECS[name].family, False)

    board.enter_container(nvidia_runtime=False)
    inside = read_board(board.root)
    assert inside["in_container"]
    assert (inside["soc"], inside["jetpack_major"]) == (host["soc"], int(jetpack[0]))
    assert inside.get("family") == (None if "orin-nano" in name else host["family"])
    assert "l4t" not in inside
    assert "container hides" in inside["unknown"]["l4t"]


@pytest.mark.parametrize("model", ["Acme Robot Box", "NVIDIA Jetson Orin NX Developer Kit"])
def test_the_module_decides_whatever_the_carrier_calls_itself(tmp_path, model):
    compatible = "acme,box nvidia,tegra234 nvidia,p3767-0004"
    board = make_board(tmp_path, "orin-nano", model=model, compatible=compatible)
    assert read_board(board.root)["family"] == "orin-nano"


def test_a_carrier_that_names_no_module_is_placed_by_its_cores(tmp_path):
    board = make_board(tmp_path, "xavier-nx", model="Acme", compatible="acme,box nvidia,tegra194")
    assert read_board(board.root)["family"] == "xavier-nx"


def test_a_future_soc_is_a_jetson_of_unknown_capability(tmp_path):
    facts = facts_of(tmp_path, {"/proc/device-tree/compatible": b"nvidia,p9999\0nvidia,tegra300\0"})
    assert (facts["is_jetson"], facts["soc"]) == (True, "tegra300")
    assert "compute_capability" in facts["unknown"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"/proc/device-tree/compatible": b"raspberrypi,4-model-b\0brcm,bcm2711\0"},
        {"/proc/device-tree/model": b"FriendlyElec NanoPi R4S\0"},
        {"/dev/nvidia0": "", "/proc/sys/kernel/osrelease": "5.15.0-91-generic"},
        {
            "/.dockerenv": "",
            "/etc/nv_tegra_release": RELEASE.format(35, 4.1),
            "/proc/sys/kernel/osrelease": "6.8.0-40-generic",
        },
    ],
    ids=["empty", "pi", "nanopi", "desktop", "l4t image on a desktop"],
)
def test_other_machines_are_no_jetsons(tmp_path, files):
    assert facts_of(tmp_path, files)["is_jetson"] is False


@pytest.mark.parametrize(
    "release, revision, l4t, jetpack, major",
    [
        (32, "1", "32.1.0", "4.2", 4),
        (36, "9.1", "36.9.1", "6.x", 6),
        (39, "4.0", "39.4.0", "7.x", 7),
        (41, "1.0", "41.1.0", "7.x or later", 7),
    ],
)
def test_any_release_is_placed(tmp_path, release, revision, l4t, jetpack, major):
    facts = facts_of(tmp_path, {"/etc/nv_tegra_release": RELEASE.format(release, revision)})
    assert (facts["l4t"], facts["jetpack"], facts["jetpack_major"]) == (l4t, jetpack, major)


@pytest.mark.parametrize("state, l4t", [("installed", "35.4.1"), ("config-files", None)])
def test_without_the_release_file_the_installed_core_package_tells(tmp_path, state, l4t):
    status = (
        "Package: nvidia-l4t-core-extra\nStatus: install ok installed\nVersion: 11.1\n\n"
        f"Package: nvidia-l4t-core\nStatus: install ok {state}\nVersion: 35.4.1-2023\n\n"
        "Package: zlib1g\nStatus: install ok installed\nVersion: 12.2\n"
    )
    assert facts_of(tmp_path, {"/dev/nvmap": "", "/var/lib/dpkg/status": status}).get("l4t") == l4t


def test_an_image_of_another_jetpack_does_not_speak_for_the_host(tmp_path):
    board = make_board(tmp_path, "agx-orin")
    board.enter_container()
    board.write("/etc/nv_tegra_release", RELEASE.format(35, 4.1))
    facts = read_board(board.root)
    assert (facts["jetpack_major"], facts["image_l4t"], facts.get("l4t")) == (6, "35.4.1", None)


def test_a_release_file_mounted_into_a_container_is_the_hosts(tmp_path):
    board = make_board(tmp_path, "agx-orin")
    board.enter_container()
    board.write("/etc/nv_tegra_release", RELEASE.format(36, 4.3))
    board.write("/proc/self/mountinfo", "9 8 259:1 /x /etc/nv_tegra_release ro - ext4 /dev/sda1 rw")
    facts = read_board(board.root)
    assert (facts["l4t"], facts.get("image_l4t")) == ("36.4.3", None)


@pytest.mark.parametrize(
    "cgroup, inside",
    [
        ("4:memory:/kubepods/besteffort/pod1/ab12", True),
        ("0::/system.slice/docker-ab12.scope", True),
        ("0::/init.scope", False),
    ],
)
def test_a_container_without_a_marker_file_shows_in_its_cgroup(tmp_path, cgroup, inside):
    assert facts_of(tmp_path, {"/proc/1/cgroup": cgroup})["in_container"] is inside
