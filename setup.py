import runpy
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).resolve().parent


def requirements(name):
    lines = (HERE / "requirements" / name).read_text(encoding="utf-8").splitlines()
    return [wanted for wanted in (line.partition("#")[0].strip() for line in lines) if wanted]


setup(
    name="jetbench",
    version=runpy.run_path(str(HERE / "jetbench" / "version.py"))["__version__"],
    description="Find out why TensorFlow is slow on an NVIDIA Jetson.",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    keywords="jetson tensorflow tensorrt benchmark profiler",
    python_requires=">=3.6",
    packages=find_packages(include=["jetbench", "jetbench.*"]),
    include_package_data=True,  # What MANIFEST.in names under jetbench/.
    zip_safe=False,  # Workers are started by their path.
    entry_points={"console_scripts": ["jetbench = jetbench.cli:main"]},
    install_requires=requirements("base.txt"),
    extras_require={
        "tensorflow": ["tensorflow"],  # For desktops: PyPI's aarch64 build has no CUDA.
        "jtop": ["jetson-stats"],
        "nvml": ["nvidia-ml-py"],
        "dev": requirements("dev.txt"),
    },
    classifiers=[
        "Environment :: Console",
        "Environment :: GPU :: NVIDIA CUDA",
        "Intended Audience :: Developers",
        "Operating System :: POSIX :: Linux",
        "Programming Language :: Python :: 3",
        "Programming Language :: Python :: 3 :: Only",
        *(f"Programming Language :: Python :: 3.{minor}" for minor in range(6, 14)),
        "Topic :: Scientific/Engineering :: Artificial Intelligence",
        "Topic :: System :: Benchmark",
    ],
)
