import sys

import pytest

from scripts.bootstrap.quickstart import plan_for
from tests.packaging.checkouts import succeed
from tests.support.boards import make_board


@pytest.mark.skipif(sys.version_info[:2] != (3, 6), reason="pip reads markers for its own Python")
def test_all_that_quickstart_installs_on_jetpack_4_is_an_aarch64_wheel(tmp_path):
    packages = plan_for(None, str(make_board(tmp_path, "nano").path)).recipe.packages
    board = ["--platform=manylinux2014_aarch64", "--python-version=3.6.9", "--only-binary=:all:"]
    succeed([sys.executable, "-m", "pip", "download", *board, "--dest", tmp_path, *packages])
    wheels = [wheel.name for wheel in tmp_path.glob("*.whl")]
    assert all(name.endswith(("aarch64.whl", "none-any.whl")) for name in wheels)
    assert [name.split("-")[1] for name in wheels if name.startswith("numpy-")] == ["1.19.4"]
