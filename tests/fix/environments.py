"""Throwaway virtual environments, for real pip to change."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

OWN_SITE = Path(sysconfig.get_path("purelib"))
_SITE_OF = "import sysconfig; print(sysconfig.get_path('purelib'))"


def site_of(python):
    return Path(subprocess.check_output([str(python), "-c", _SITE_OF]).decode().strip())


class Environment:
    """It starts empty."""

    def __init__(self, folder, base=sys.executable):
        subprocess.run([base, "-m", "venv", "--without-pip", str(folder)], check=True)
        self.folder, self.python, self._base = folder, str(folder / "bin/python"), base
        self.site = site_of(self.python)

    def with_pure_protobuf_over_its_base(self, version):
        """The base's TensorFlow, without installing it again, and a protobuf built from source."""
        (self.site / "base.pth").write_text(f"{site_of(self._base)}\n")
        pip = [self.python, "-m", "pip", "install", "--quiet", "--ignore-installed", "--no-deps"]
        subprocess.run([*pip, "--no-binary", "protobuf", f"protobuf=={version}"], check=True)
        return self

    def with_own_protobuf_less_its_extension(self):
        """Needs no network."""
        shutil.copytree(str(OWN_SITE / "pip"), str(self.site / "pip"))
        for path in _own_protobuf():
            if path.suffix != ".so":
                copy = self.site / path.relative_to(OWN_SITE)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(str(path), str(copy))
        subprocess.run([self.python, "-Ec", "import google.protobuf.descriptor"], check=True)
        return self

    def with_uncompiled_tensorflow(self, source=""):
        """A stand-in: only its files matter."""
        (self.site / "tensorflow/python").mkdir(parents=True)
        (self.site / "tensorflow/__init__.py").write_text(source)
        (self.site / "tensorflow/python/__init__.py").write_text("")
        return self


def own_protobuf_wheel(folder, native=True):
    """The installed protobuf, packed again."""
    info = next(OWN_SITE.glob("protobuf-*.dist-info"))
    wheel = folder / f"{info.stem}-py3-none-any.whl"
    with zipfile.ZipFile(str(wheel), "w") as archive:
        for path in _own_protobuf():
            if native or path.suffix != ".so":
                archive.write(str(path), str(path.relative_to(OWN_SITE)))
    return wheel


def _own_protobuf():
    patterns = ("google/protobuf/**/*", "google/_upb/*", "protobuf-*.dist-info/*")
    paths = (path for pattern in patterns for path in OWN_SITE.glob(pattern))
    return [path for path in paths if path.is_file() and path.suffix != ".pyc"]
