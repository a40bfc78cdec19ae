import pytest

from jetbench.models import ModelFile
from jetbench.tune.bundle import link_model

MODEL = ["saved_model.pb", "variables/variables.index"]


@pytest.mark.parametrize("source, linked", [("users", MODEL), ("converted", ["other.xml", *MODEL])])
def test_a_converted_folder_is_taken_whole_and_of_the_users_only_the_model(
    tmp_path, source, linked
):
    for folder in ("users", "converted"):
        (tmp_path / folder / "variables").mkdir(parents=True)
        for name in ("other.xml", *MODEL):
            (tmp_path / folder / name).touch()
    link = tmp_path / "link"
    link_model(tmp_path / source, link, ModelFile(str(tmp_path / "users"), "saved_model"))
    assert sorted(str(p.relative_to(link)) for p in link.rglob("*") if p.is_file()) == linked
