"""numpy, h5py and Keras against what TensorFlow needs."""

from typing import List, Optional, Sequence

from jetbench.causes import finding
from jetbench.compat import Literal
from jetbench.record import Finding, Holds, Record
from jetbench.record.types.stack import PackageName
from jetbench.rules.registry import Outcome, rule
from jetbench.rules.stack.commands import code, h5py_build, pip_install, pip_setup, python_command
from jetbench.rules.stack.context import (
    declared_range,
    has_tensorflow,
    installed,
    on_arm,
    release_of,
    variable,
    version_of,
)
from jetbench.stack.build import NUMPY_LIMIT
from jetbench.stack.versions import exceeds, major_minor, satisfies

_FIRST_BUILT_FOR_NUMPY_2 = (2, 18)
_FIRST_WITH_SEPARATE_KERAS = (2, 6)
_FIRST_WITH_KERAS_3 = (2, 16)


def _has_fault(
    record: Record,
    fact: Literal["uses_numpy_aliases", "marks_numpy_functions", "needs_h5py_2"],
    last_affected: str,
) -> bool:
    """As the source shows, or by version where the source was not there to read."""
    by_version = satisfies(major_minor(version_of(record, "tensorflow")), "<=" + last_affected)
    return bool(record.stack["tensorflow"].get(fact, by_version))


def _uses_numpy_aliases(record: Record) -> bool:
    return _has_fault(record, "uses_numpy_aliases", "2.5")


def _marks_numpy_functions(record: Record) -> bool:
    """False of a release that cannot take numpy 2 at all, which has a finding of its own."""
    takes_numpy_2 = release_of(record, "tensorflow") >= _FIRST_BUILT_FOR_NUMPY_2
    return takes_numpy_2 and _has_fault(record, "marks_numpy_functions", "2.22")


def _install_numpy(record: Record) -> str:
    wanted = [declared_range(record, "numpy")]
    if _uses_numpy_aliases(record):
        wanted.append("<1.24")
    elif release_of(record, "tensorflow") < _FIRST_BUILT_FOR_NUMPY_2:
        wanted.append("<2")
    elif _marks_numpy_functions(record):
        wanted.append(NUMPY_LIMIT)
    if release_of(record, "python") < (3, 7):
        wanted.append("!=1.19.5")  # pip's choice there, and it crashes on a Jetson.
    install = pip_install(record, "numpy", ",".join(filter(None, wanted)))
    return (
        f"Install a numpy that suits it, and repeat this constraint in later installs:\n{install}"
    )


def _install_h5py(record: Record, wanted: str) -> str:
    """PyPI has no aarch64 wheel of h5py 2, none for Python 3.6, and none of 3.11."""
    needs_2 = not satisfies("3.1.0", wanted) and satisfies("2.10.0", wanted)
    if not (on_arm(record) and (needs_2 or release_of(record, "python") < (3, 7))):
        return pip_install(record, "h5py", wanted, *["--prefer-binary"] * on_arm(record))
    numpy = "numpy" if installed(record, "numpy") else "numpy!=1.19.5"
    build = h5py_build(
        record, python_command(record, "h5py"), "2.10.0" if needs_2 else "3.1.0", numpy
    )
    return code(*pip_setup(record), *build)


@rule("numpy2-abi", Holds.CHECKUP)
def numpy_abi_fits(record: Record) -> Outcome:
    """numpy 2 is not installed under a TensorFlow built for numpy 1."""
    if not installed(record, "tensorflow", "numpy"):
        return None
    numpy, tensorflow = version_of(record, "numpy"), version_of(record, "tensorflow")
    if satisfies(numpy, "<2") or release_of(record, "tensorflow") >= _FIRST_BUILT_FOR_NUMPY_2:
        return f"numpy {numpy} has a binary interface that TensorFlow {tensorflow} can use"
    evidence = f"numpy is {numpy}, and TensorFlow {tensorflow} was built for numpy 1."
    return finding("numpy2-abi", evidence, fix=_install_numpy(record))


@rule("numpy-alias-removed", Holds.CHECKUP)
def numpy_has_the_aliases(record: Record) -> Outcome:
    """numpy still has np.object and np.bool, if TensorFlow uses them."""
    if not installed(record, "tensorflow", "numpy") or not _uses_numpy_aliases(record):
        return None
    numpy = version_of(record, "numpy")
    if satisfies(numpy, "<1.24"):
        return f"numpy {numpy} still has np.object, which this TensorFlow uses"
    evidence = f"TensorFlow uses np.object while it is imported, and numpy {numpy} has dropped it."
    return finding("numpy-alias-removed", evidence, fix=_install_numpy(record))


@rule("numpy-too-new", Holds.CHECKUP)
def numpy_can_be_marked(record: Record) -> Outcome:
    """numpy's functions still take the attribute that TensorFlow sets on them."""
    if not installed(record, "tensorflow", "numpy") or not _marks_numpy_functions(record):
        return None
    numpy, tensorflow = version_of(record, "numpy"), version_of(record, "tensorflow")
    if satisfies(major_minor(numpy), NUMPY_LIMIT) or "import_s" in record.stack:
        return f"numpy {numpy} is not too new for TensorFlow {tensorflow}"
    evidence = (
        f"TensorFlow {tensorflow} sets an attribute on np.issubdtype while it is imported, "
        f"and numpy {numpy} refuses that."
    )
    return finding("numpy-too-new", evidence, fix=_install_numpy(record))


@rule("h5py3-decode", Holds.CHECKUP)
def h5py_fits_old_keras(record: Record) -> Outcome:
    """h5py 3 is not installed under a Keras that needs h5py 2."""
    if not installed(record, "tensorflow", "h5py") or not _has_fault(record, "needs_h5py_2", "2.4"):
        return None
    h5py = version_of(record, "h5py")
    if satisfies(h5py, "<3"):
        return f"h5py {h5py} returns the bytes that this Keras expects"
    return finding(
        "h5py3-decode",
        f"h5py {h5py} returns text where this TensorFlow's Keras calls .decode(), so no H5 model "
        "loads. SavedModels are not affected.",
        fix="Install the last h5py 2:\n" + _install_h5py(record, "==2.10.0"),
    )


@rule("keras-tf-mismatch", Holds.CHECKUP, when=has_tensorflow)
def keras_fits(record: Record) -> Outcome:
    """The Keras package is the one that goes with this TensorFlow."""
    release, tensorflow = release_of(record, "tensorflow"), version_of(record, "tensorflow")
    if release < _FIRST_WITH_SEPARATE_KERAS:
        return None
    package: PackageName = "keras"
    wanted, why = f"=={major_minor(tensorflow)}.*", ""
    if release >= _FIRST_WITH_KERAS_3:
        if variable(record, "TF_USE_LEGACY_KERAS") in ("1", "true", "True"):
            package, why = "tf_keras", ", since TF_USE_LEGACY_KERAS is set"
        else:
            wanted = declared_range(record, "keras") or ">=3"
    if not installed(record, package) and not why and declared_range(record, "keras") is None:
        return None
    have = version_of(record, package) if installed(record, package) else None
    if have and satisfies(have, wanted):
        return f"{package} {have} goes with TensorFlow {tensorflow}"
    # tf_keras requires PyPI's tensorflow, which pip would put over NVIDIA's.
    options = ["--no-deps"] if package == "tf_keras" else []
    return finding(
        "keras-tf-mismatch",
        f"{package} is {have or 'missing'}, and TensorFlow {tensorflow} needs {wanted}{why}.",
        fix="Install the matching one:\n" + pip_install(record, package, wanted, *options),
        severity="warning" if "import_s" in record.stack else None,
    )


@rule("requirement-unmet", Holds.CHECKUP)
def declared_requirements_hold(record: Record) -> Outcome:
    """numpy, h5py and protobuf are installed, the first two within TensorFlow's ranges."""
    needed: Sequence[PackageName] = ("numpy", "h5py", "protobuf")
    names = [n for n in needed if declared_range(record, n) is not None]
    if not names:
        return None
    unmet: List[Finding] = list(filter(None, (_unmet(record, name) for name in names)))
    if not unmet:
        return "the packages that TensorFlow needs most are installed"
    fixes = "\n".join(found.fix for found in unmet)
    return [found._replace(fix=fixes) for found in unmet]


def _unmet(record: Record, name: PackageName) -> Optional[Finding]:
    wanted = declared_range(record, name) or ""
    if not installed(record, name):
        if record.stack.get("failure", {}).get("stage") == name:
            return None  # It is there, and it crashed.
        have, severity = "missing", "warning" if name == "h5py" else "error"
    elif name == "protobuf" or satisfies(version_of(record, name), wanted):
        return None
    else:
        have = version_of(record, name)
        # An older numpy lacks the binary interface. Other strays mostly work.
        severity = "warning" if name == "numpy" and not exceeds(have, wanted) else "info"
    install = _install_h5py(record, wanted) if name == "h5py" else pip_install(record, name, wanted)
    fix = f"Install the {name} that it asks for:\n{install}"
    return finding(
        "requirement-unmet",
        f"{name} is {have}, and TensorFlow asks for {name}{wanted}.",
        fix=_install_numpy(record) if name == "numpy" else fix,
        severity=severity,
    )
