"""protobuf: which backend is in use, and whether its version suits TensorFlow."""

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.rules.registry import SLOWS_ANYTHING, CannotCheck, Outcome, required, rule
from jetbench.rules.stack.context import (
    code,
    declared_range,
    installed,
    release_of,
    variable,
    version_of,
)
from jetbench.rules.stack.protobuf_advice import (
    FIRST_WITH_UPB,
    install_fast_protobuf,
    needs_protobuf_3,
    why_no_extension,
)
from jetbench.stack.versions import exceeds, satisfies

_SELECTOR = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"
_UNSET = "Remove the variable, also from any Dockerfile or shell profile that sets it:\n" + code(
    f"unset {_SELECTOR}"
)
_FIRST_WITH_BUILDER = (3, 20)


@rule("protobuf-pure-python", SLOWS_ANYTHING)
def protobuf_is_native(record: Record) -> Outcome:
    """protobuf uses its C++ or upb backend."""
    protobuf = required(record.stack)["protobuf"]
    name = f"protobuf {protobuf['version']}"
    if "error" in protobuf:
        raise CannotCheck(f"{name} cannot be imported: {protobuf['error']}")
    if protobuf["backend"] != "python":
        return f"{name} uses its {protobuf['backend']} backend"

    reasons, steps = [], []
    selected = variable(record, _SELECTOR)
    if selected is not None:
        reasons.append(f"{_SELECTOR} is set to {selected!r}.")
        steps.append(_UNSET)
    if not protobuf["native_backend"]:
        reasons.append(why_no_extension(record))
    elif _rejects_old_modules(record):
        reasons.append("Its fast backend is too new for this TensorFlow.")
    elif selected is None:
        reasons.append(f"Its {protobuf['native_backend']} extension is there but does not load.")
    if len(reasons) > len(steps):
        steps.append(install_fast_protobuf(record))
    evidence = " ".join([f"{name} uses its pure-Python backend.", *reasons])
    return finding("protobuf-pure-python", evidence, fix="\n".join(steps))


@rule("protobuf-forced-cpp", Holds.CHECKUP)
def selected_backend_exists(record: Record) -> Outcome:
    """The environment does not select a protobuf backend that is missing."""
    selected = variable(record, _SELECTOR)
    if selected in (None, "python") or not installed(record, "protobuf"):
        return None
    protobuf = record.stack["protobuf"]
    if "error" not in protobuf:
        return f"{_SELECTOR}={selected} gives the {protobuf['backend']} backend"
    steps = [_UNSET] if protobuf["native_backend"] else [_UNSET, install_fast_protobuf(record)]
    return finding(
        "protobuf-forced-cpp",
        f"{_SELECTOR} is set to {selected!r}, and protobuf {protobuf['version']} then fails with "
        f"{protobuf['error']}",
        fix="\n".join(steps),
    )


def _rejects_old_modules(record: Record) -> bool:
    return needs_protobuf_3(record) and release_of(record, "protobuf") >= FIRST_WITH_UPB


@rule("protobuf-too-new", Holds.CHECKUP)
def protobuf_is_not_too_new(record: Record) -> Outcome:
    """protobuf is no newer than TensorFlow can use."""
    if not installed(record, "tensorflow", "protobuf"):
        return None
    version, wanted = version_of(record, "protobuf"), declared_range(record, "protobuf")
    tensorflow = f"TensorFlow {version_of(record, 'tensorflow')}"
    if _rejects_old_modules(record):
        evidence = f"The fast backend of protobuf {version} rejects the modules of {tensorflow}."
        return finding("protobuf-too-new", evidence, fix=install_fast_protobuf(record))
    if wanted and exceeds(version, wanted):
        return finding(
            "protobuf-too-new",
            f"protobuf is {version}, and {tensorflow} asks for {wanted}.",
            fix=install_fast_protobuf(record),
            # 3.20 still accepts the modules of releases that ask for less.
            severity="info" if release_of(record, "protobuf") < FIRST_WITH_UPB else "warning",
        )
    return f"protobuf {version} is not too new for {tensorflow}"


@rule("protobuf-too-old", Holds.CHECKUP)
def protobuf_is_not_too_old(record: Record) -> Outcome:
    """protobuf is at least the version that TensorFlow asks for."""
    wanted = declared_range(record, "protobuf")
    if wanted is None or not installed(record, "protobuf"):
        return None
    version = version_of(record, "protobuf")
    if satisfies(version, wanted) or exceeds(version, wanted):
        return f"protobuf {version} is not too old for this TensorFlow"
    breaks = release_of(record, "protobuf") < _FIRST_WITH_BUILDER and not needs_protobuf_3(record)
    return finding(
        "protobuf-too-old",
        f"protobuf is {version}, and TensorFlow asks for {wanted}.",
        fix=install_fast_protobuf(record),
        severity="error" if breaks else "warning",
    )
