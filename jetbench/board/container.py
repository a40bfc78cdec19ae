"""Whether this is a container, and whether a host's Docker can give one the GPU."""

import json
import re
from typing import Optional

from jetbench.board.root import Root, Unreadable
from jetbench.compat import Json
from jetbench.record.types.board import Board, Docker

INIT_CGROUP = "/proc/1/cgroup"
DOCKER_SETTINGS = "/etc/docker/daemon.json"
CONTAINER_CGROUP = re.compile(r"/(?:docker|kubepods|libpod|lxc|cri-containerd)[-/.]")
_MARKERS = ("/.dockerenv", "/run/.containerenv", "/run/secrets/kubernetes.io")


def in_container(root: Root) -> bool:
    if any(map(root.exists, _MARKERS)):
        return True
    return bool(CONTAINER_CGROUP.search(root.read(INIT_CGROUP) or ""))


def read_docker(root: Root, board: Board) -> Optional[Docker]:
    has_settings = root.exists(DOCKER_SETTINGS)
    if board["in_container"] or not (has_settings or root.exists("/usr/bin/dockerd")):
        return None
    settings = runtime_settings(
        root.text(DOCKER_SETTINGS) if has_settings or not root.whole else ""
    )
    if settings is None:
        raise Unreadable(f"{DOCKER_SETTINGS} is not a JSON object")
    return {
        "has_nvidia_runtime": "runtimes" in settings,
        "nvidia_is_default": "default-runtime" in settings,
    }


def runtime_settings(daemon_json: str) -> Optional[Json]:
    """Only what Docker's settings say of NVIDIA's runtime; None if they are malformed."""
    try:
        settings = json.loads(daemon_json or "{}")
    except (ValueError, RecursionError):
        return None
    if not isinstance(settings, dict):
        return None
    kept: Json = {}
    if isinstance(settings.get("runtimes"), dict) and "nvidia" in settings["runtimes"]:
        kept["runtimes"] = {"nvidia": {}}
    if settings.get("default-runtime") == "nvidia":
        kept["default-runtime"] = "nvidia"
    return kept
