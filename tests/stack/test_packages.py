import compileall
import os

import pytest

from tests.stack.stand_ins import Verdict


def test_a_bare_python_lacks_everything_and_says_so(site):
    stack = site.read(quick=False)
    assert not {"tensorflow", "protobuf", "numpy", "pip"} & set(stack)
    verdict = Verdict(stack, {})
    assert verdict.alarms == {"tensorflow-missing"}
    assert f"'{site.python}' -m ensurepip" in verdict.found["tensorflow-missing"].fix


def test_the_quick_probe_imports_neither_tensorflow_nor_numpy(site, tmp_path):
    tell = f"open({str(tmp_path / 'imported')!r}, 'w')"
    site.tensorflow("2.12.0", tell)
    site.package("numpy", "1.23.5", tell)
    assert site.read()["numpy"]["version"] == "1.23.5"
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    "name", ["tensorflow-gpu", "tensorflow-cpu", "tensorflow-aarch64", "tf-nightly"]
)
def test_tensorflow_is_found_under_each_of_its_names(site, name):
    site.tensorflow("2.4.1", name=name)
    site.metadata("tensorflow-estimator", "2.3.0")
    tensorflow = site.read()["tensorflow"]
    assert (tensorflow["version"], tensorflow["distributions"]) == ("2.4.1", [name])


def test_the_aarch64_stub_gives_way_to_the_package_behind_it(site):
    real = site.tensorflow("2.12.0", name="tensorflow-cpu-aws", requires=["numpy (<1.24)"])
    os.utime(str(real), (1, 1))
    site.metadata("tensorflow", "2.12.0", ["tensorflow-cpu-aws (==2.12.0)"])
    tensorflow = site.read()["tensorflow"]
    assert tensorflow["requires"] == {"numpy": "<1.24"}
    assert tensorflow["distributions"] == ["tensorflow-cpu-aws", "tensorflow"]


def test_the_copy_that_would_be_imported_counts(site, tmp_path, monkeypatch):
    site.package("numpy", "1.23.5")
    (tmp_path / "numpy").mkdir()
    (tmp_path / "numpy" / "__init__.py").write_text('__version__ = "2.1.0"')
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert site.read()["numpy"]["version"] == "2.1.0"


def test_debians_egg_info_files_and_folders_are_read(site):
    for name, metadata in ("numpy", "numpy-1.13.3.egg-info"), ("h5py", "h5py.egg-info/PKG-INFO"):
        site.write(f"{name}/__init__.py")
        site.write(metadata, "Version: 1.13.3\r\n")
    stack = site.read()
    assert stack["numpy"]["version"] == stack["h5py"]["version"] == "1.13.3"


def test_the_layout_of_1_15_is_understood(site):
    site.package("tensorflow", "1.15.5+nv22.1")
    site.write(
        "tensorflow_core/python/platform/build_info.py",
        "is_cuda_build = True\ncuda_version_number = '10'\ncudnn_version_number = '8'",
    )
    site.write("tensorflow_core/python/keras/saving/hdf5_format.py", "f(model_config.decode('a'))")
    site.cuda_config(
        "tensorflow_core",
        cuda_capabilities='CudaVersion("5.3"), CudaVersion("7.2")',
        cuda_version='"10.2"',
        cuda_lib_version='"10"',
    )
    tensorflow = site.read()["tensorflow"]
    assert (tensorflow["cuda_version"], tensorflow["cudnn_version"]) == ("10.2", "8")
    assert tensorflow["compute_capabilities"] == ["compute_53", "compute_72"]
    assert tensorflow["libraries"][:2] == ["libcudart.so.10.2", "libcublas.so.10"]
    assert tensorflow["needs_h5py_2"]


@pytest.mark.parametrize(
    "source, is_marked",
    [("f = export('f')(\n    np.issubdtype\n)", True), ("return np.issubdtype(a, b)", False)],
)
def test_the_source_says_whether_numpys_own_function_is_marked(site, source, is_marked):
    site.tensorflow("2.22.1")
    site.write("tensorflow/python/ops/numpy_ops/np_dtypes.py", source)
    assert site.read()["tensorflow"]["marks_numpy_functions"] == is_marked


def test_a_build_info_without_versions_is_completed_from_the_header(site):
    site.tensorflow("2.21.0", is_cuda_build=True)
    site.cuda_config(
        cuda_version='"13.0.1"', cudnn_version='"9"', cuda_compute_capabilities="87, 110"
    )
    tensorflow = site.read()["tensorflow"]
    assert tensorflow["cuda_version"] == "13.0"
    assert tensorflow["compute_capabilities"] == ["sm_87", "compute_110"]


def test_a_damaged_build_info_is_not_taken_for_a_cpu_build(site):
    site.tensorflow("2.12.0")
    site.write("tensorflow/python/platform/build_info.py", "build_info = {'is_cu")
    assert "build_info" in Verdict(site.read(), {"is_jetson": True}).unchecked["cpu-only-wheel"]


def test_bytecode_counts_only_while_python_would_use_it(site, monkeypatch):
    site.tensorflow("2.12.0")
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    assert "first import" in Verdict(site.read(), {}).passed["no-bytecode-cache"]

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    fix = Verdict(site.read(), {}).found["no-bytecode-cache"].fix
    assert fix.endswith(f"'{site.python}' -m compileall -qq '{site.packages}'")

    compileall.compile_dir(str(site.packages), quiet=2)
    assert "no-bytecode-cache" in Verdict(site.read(), {}).passed

    os.utime(str(site.packages / "tensorflow" / "__init__.py"), (1, 1))
    assert "no-bytecode-cache" in Verdict(site.read(), {}).alarms
