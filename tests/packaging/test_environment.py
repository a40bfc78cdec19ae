import pytest

from jetbench.errors import InputError
from scripts.bootstrap.environment import Recipe, prepare
from scripts.bootstrap.stacks import tensorflow_for
from tests.packaging.checkouts import BARE_PYTHON, site_packages, succeed
from tests.support.cli import CHECKOUT


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    """Compiling takes most of the time that an install does."""
    monkeypatch.setenv("PIP_COMPILE", "0")


def test_a_half_made_environment_is_made_again_and_a_whole_one_is_kept(tmp_path):
    folder, recipe = tmp_path / "venv", Recipe(["psutil"], wheels_only=True)
    succeed([BARE_PYTHON, "-m", "venv", "--without-pip", folder])
    (site_packages(folder) / "psutil.py").write_text("cut off in the mid")
    python = prepare(folder, BARE_PYTHON, recipe)
    code = "import jetbench, pip, psutil; print(pip.__version__); print(jetbench.__file__)"
    pip_version, package = succeed([python, "-I", "-c", code]).splitlines()
    assert int(pip_version.split(".")[0]) >= 21  # Python 3.6 comes with 18 at best.
    assert package == str(CHECKOUT / "jetbench" / "__init__.py")

    (folder / "kept").touch()
    assert prepare(folder, BARE_PYTHON, recipe) == python
    assert (folder / "kept").exists()


@pytest.mark.once
def test_packages_cannot_change_the_stack_and_a_failure_is_not_taken_for_ready(tmp_path):
    recipe = Recipe(["six==1.16.0"], stack=["six==1.15.0"])
    for _ in range(2):
        with pytest.raises(InputError, match=r"(?s)while installing the libraries.*six==1\.15\.0"):
            prepare(tmp_path / "venv", BARE_PYTHON, recipe)


@pytest.mark.parametrize(
    "python, wanted",
    [
        ("3.6", "tensorflow==2.5.0"),
        ("3.7", "tensorflow==2.5.0"),
        ("3.8", "tensorflow==2.12.0"),
        ("3.9", "tensorflow==2.12.0"),
        ("3.10", "tensorflow==2.16.1"),
        ("3.11", "tensorflow"),
        ("3.13", "tensorflow"),
    ],
)
def test_each_python_gets_the_tensorflow_of_its_nearest_stack(python, wanted):
    assert tensorflow_for(python) == wanted
