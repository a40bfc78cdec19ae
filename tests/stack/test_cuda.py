import pytest

from jetbench.board.root import FolderRoot
from jetbench.stack.cuda import read_cuda
from jetbench.stack.loader import Loader
from tests.stack.stand_ins import JETPACKS, LIBRARIES, install_libraries
from tests.support.boards import Folder

NVCC = "/usr/local/cuda/bin/nvcc"


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def versions(folder, root=None, paths=(), **built_for):
    root = root or FolderRoot(str(folder.path))
    found = read_cuda(root, Loader(root, *paths), built_for)
    return {name: facts["version"] for name, facts in found.items()}


def dpkg_status(listing):
    """The status file behind the output of `dpkg -l` or `dpkg-query -W`."""
    entries = []
    for words in map(str.split, listing.splitlines()):
        name, *version = words[1:3] if words[0] == "ii" else words
        status = (
            f"install ok installed\nVersion: {version[0]}" if version else "purge ok not-installed"
        )
        entries.append(f"Package: {name}\nStatus: {status}\n")
    return "\n".join(entries)


@pytest.mark.parametrize(
    "capture, version",
    [
        ("orin-nano-super-r39.2.1.version.json", "13.2.2"),
        ("orin-r36.4-truncated.version.json.txt", "12.6.11"),
        ("unknown-r32.7.version.txt", "10.2.300"),
    ],
)
def test_real_version_files(field_data, folder, capture, version):
    text = (field_data / "captures" / "cuda-version" / capture).read_bytes()
    folder.write("/usr/local/cuda/version." + ("json" if ".json" in capture else "txt"), text)
    assert versions(folder) == {"cuda": version}


@pytest.mark.parametrize(
    "capture, version",
    [
        ("orin-nano-super-r39.2.1", "13.2.86"),
        ("orin-r36.4", "12.6.68"),
        ("unknown-r35", "11.4.315"),
    ],
)
def test_real_nvcc_banners(field_data, folder, capture, version):
    banner = (field_data / "captures" / "cuda-version" / f"{capture}.nvcc.txt").read_text()
    folder.write(NVCC, "a program")
    root = FolderRoot(str(folder.path))
    root.run = lambda argv: banner if argv == [NVCC, "--version"] else None
    assert versions(folder, root) == {"cuda": version}


@pytest.mark.parametrize(
    "capture, expected",
    [
        ("agx-orin-r36.4.3-l4t-core", {}),
        ("agx-xavier-r32.6.1-no-cuda-toolkit", {}),
        ("nano-r32.7.4", {"cuda": "10.2.300", "cudnn": "8.2.1.32", "tensorrt": "8.2.1"}),
        ("orin-nano-super-r39.2.1-query-cudnn", {"cudnn": "9.20.0.46"}),
        ("orin-nano-super-r39.2.1-tensorrt", {"tensorrt": "10.16.2.10"}),
        ("orin-r36.4-cudnn", {"cudnn": "9.3.0.75"}),
        ("unknown-r35-cudnn", {"cudnn": "8.6.0.166"}),
        ("unknown-r35.4.1-l4t-core", {}),
    ],
)
def test_real_package_lists(field_data, folder, capture, expected):
    listing = (field_data / "captures" / "dpkg" / f"{capture}.txt").read_text()
    folder.write("/var/lib/dpkg/status", dpkg_status(listing))
    assert versions(folder) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_removed_package_does_not_count(folder, newline):
    status = (
        "Package: libcudnn8\nStatus: deinstall ok config-files\nVersion: 8.9.4.25-1\n\n"
        "Package: libcudnn9-cuda-12\nStatus: hold ok installed\nVersion: 9.3.0.75-1"
    )
    folder.write("/var/lib/dpkg/status", status.replace("\n", newline).encode())
    assert versions(folder, cudnn_version="8") == {"cudnn": "9.3.0.75"}


@pytest.mark.parametrize("jetpack", JETPACKS.values(), ids=list(JETPACKS))
def test_library_names_are_enough_as_in_a_container(folder, jetpack):
    install_libraries(folder, jetpack)
    assert versions(folder) == {
        "cuda": jetpack.cuda,
        "cudnn": jetpack.cudnn,
        "tensorrt": jetpack.tensorrt,
    }


def test_headers_are_enough(folder):
    folder.write(
        "/usr/include/aarch64-linux-gnu/cudnn_version_v8.h",
        "#define CUDNN_MAJOR 8\n#define CUDNN_MINOR 4\n#define CUDNN_PATCHLEVEL 1",
    )
    folder.write(
        "/usr/include/aarch64-linux-gnu/NvInferVersion.h",
        "#define TRT_MAJOR 10\n#define NV_TENSORRT_MAJOR TRT_MAJOR //!< Major.\n"
        "#define NV_TENSORRT_MINOR 13\n#define NV_TENSORRT_PATCH 2",
    )
    assert versions(folder) == {"cudnn": "8.4.1", "tensorrt": "10.13.2"}


def test_of_two_toolkits_the_one_that_tensorflow_needs_counts(folder):
    folder.write("/usr/local/cuda-11.4/version.json", '{"cuda": {"version": "11.4.19"}}')
    folder.write("/usr/local/cuda-12.2/version.json", '{"cuda": {"version": "12.2.12"}}')
    folder.link("/usr/local/cuda", "cuda-12.2")
    assert versions(folder, cuda_version="11.8") == {"cuda": "11.4.19"}
    assert versions(folder, cuda_version="10.2") == {"cuda": "12.2.12"}


def test_a_copy_on_the_library_path_shadows_the_systems(folder):
    folder.write(f"{LIBRARIES}/libcudnn.so.8.6.0", "a library")
    folder.write("/opt/old [1]/libcudnn.so.8.0.5", "a library")
    assert versions(folder, paths=[{"LD_LIBRARY_PATH": ":/opt/old [1]"}]) == {"cudnn": "8.0.5"}


def test_folders_in_the_loaders_configuration_are_searched(folder):
    folder.write("/etc/ld.so.conf.d/cuda.conf", "# /opt/off\n/opt/cuda/lib # ours")
    folder.write("/opt/off/libcudart.so.10.2.89", "a library")
    folder.write("/opt/cuda/lib/libcudart.so.11.4.298", "a library")
    assert versions(folder) == {"cuda": "11.4.298"}


def test_pips_cuda_wheels_count_on_this_machine_but_not_in_a_folder(site, folder):
    site.write("nvidia/cudnn/lib/libcudnn.so.9", "a library")
    site.metadata("nvidia-cudnn-cu12", "9.3.0.75")
    site.metadata("nvidia-cudnn-frontend", "1.9.0")
    stack = site.read()
    assert stack["cudnn"] == {"version": "9.3.0.75", "source": "pip package nvidia_cudnn_cu12"}
    assert "libcudnn.so.9" in stack["loader"]["libraries"]
    assert "cudnn" not in site.read(FolderRoot(str(folder.path)))
