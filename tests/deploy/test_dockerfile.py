import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.deploy.stand_in_image import APPLICATION, NAME, Buildah, debian_release
from tests.support.cli import CHECKOUT

pytestmark = [
    pytest.mark.once,
    pytest.mark.installs,
    pytest.mark.xdist_group("image"),
    pytest.mark.skipif(
        not (shutil.which("buildah") and shutil.which("debootstrap")) or os.geteuid() != 0,
        reason="needs buildah, debootstrap and root",
    ),
    pytest.mark.skipif(
        not debian_release() or sys.base_prefix == "/usr",
        reason="needs Debian, and a Python in a folder of its own that the image can mount",
    ),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Buildah, and a container of the image."""
    from google.protobuf import __version__ as protobuf_version

    folder = tmp_path_factory.mktemp("image")
    context = folder / "context"
    for name in ("jetbench", "requirements"):
        shutil.copytree(str(CHECKOUT / name), str(context / name))
    for name in ("Dockerfile.l4t", ".dockerignore", "setup.py", "MANIFEST.in", "README.md"):
        shutil.copy(str(CHECKOUT / name), str(context))
    # PyPI's native wheel stands in for one from scripts/build-protobuf, which takes minutes.
    download = ["pip", "download", "--no-deps", "--dest=dist", f"protobuf=={protobuf_version}"]
    subprocess.run([sys.executable, "-m", *download], cwd=str(context), check=True)
    wheel = next(context.glob("dist/*.whl")).relative_to(context)
    buildah = Buildah(folder)
    try:
        buildah.make_stand_in()
        buildah(
            *("build", *buildah.isolated, "--format=docker", "--pull-never", "--tag=jetbench"),
            *(f"--build-arg=BASE_IMAGE={NAME}", f"--build-arg=PROTOBUF_WHEEL={wheel}"),
            *(f"--build-arg=PIP_INDEX={url}" for url in [os.environ.get("PIP_INDEX_URL")] if url),
            *("--file", context / "Dockerfile.l4t", context),
        )
        yield buildah, buildah("from", "--pull-never", "jetbench").stdout.strip()
    finally:
        buildah("rm", "--all")
        subprocess.run(["umount", "--quiet", str(folder / "images" / "overlay")])
        shutil.rmtree(str(folder))


def test_the_images_python_gains_the_protobuf_wheel_and_nothing_else(built):
    buildah, container = built
    listed = buildah.run(container, "python3", "-m", "pip", "list", "--local", "--format=json")
    names = {package["name"] for package in json.loads(listed.stdout)}
    assert names - {"pip", "setuptools"} == {"protobuf"}


def test_jetbench_has_its_own_numpy_and_not_the_one_that_crashes(built):
    buildah, container = built
    code = "import jinja2, numpy, pandas; print(numpy.__version__, numpy.__file__)"
    version, path = buildah.run(container, "/opt/jetbench/bin/python", "-c", code).stdout.split()
    assert version != "1.19.5"
    assert path.startswith("/opt/jetbench/")


def test_a_run_measures_the_images_tensorflow_and_fills_the_results_volume(built, models, tmp_path):
    buildah, container = built
    image = json.loads(buildah("inspect", "--type=image", "jetbench").stdout)["Docker"]["config"]
    shutil.copytree(str(models / "cnn"), str(tmp_path / "cnn"))
    config = {"models": [{"path": "cnn"}], "runs": 1, "reports": {"json": "latest.json"}}
    (tmp_path / "nightly.yaml").write_text(json.dumps(config))
    done = buildah.run(
        container,
        *(*image["Entrypoint"], *image["Cmd"], "nightly.yaml"),
        options=[f"--volume={tmp_path}:/results", "--env=JETBENCH_BOARD_ID=bench-1"],
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    record = json.loads((tmp_path / "latest.json").read_text())
    assert record["stack"]["python"]["executable"] == f"{APPLICATION}/bin/python3"
    assert record["stack"]["protobuf"]["folder"].startswith(APPLICATION)
    assert record["stack"]["tensorflow"]["folder"].startswith(sys.prefix)
    assert record["results"][0]["metrics"]["latency_p50_ms"]["value"] > 0
    assert (record["image"], record["board_id"]) == (NAME, "bench-1")
    assert (tmp_path / "history.sqlite").stat().st_size > 0
