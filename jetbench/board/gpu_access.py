"""The device nodes and the driver library through which CUDA reaches the GPU."""

from typing import Dict, Optional

from jetbench.board.root import Root, Unreadable
from jetbench.record.types.board import Board

RENDER_NODE = "/dev/dri/renderD128"
_NODES = ("/dev/nvmap", "/dev/nvhost-ctrl-gpu", "/dev/nvgpu/igpu0/ctrl")
_THOR_NODES = ("/dev/nvidia0", "/dev/nvidiactl")  # On Orin these serve only the display.
_DRIVER_FOLDERS = (
    "/usr/lib/aarch64-linux-gnu/tegra",
    "/usr/lib/aarch64-linux-gnu/nvidia",
    "/usr/lib/aarch64-linux-gnu",
    "/opt/nvidia/l4t-gpu-libs/*",
    "/usr/lib",
    "/usr/lib64",
)


def read_nodes(root: Root, board: Board) -> Dict[str, Optional[bool]]:
    """For each node that exists, whether this user may open it; None where a folder cannot say."""
    if not root.exists("/dev"):
        raise Unreadable("/dev is missing")
    candidates = _NODES + (_THOR_NODES if board.get("family") == "thor" else ())
    nodes = list(filter(root.exists, candidates))
    if nodes and (board.get("jetpack_major") or 0) >= 6 and root.exists(RENDER_NODE):
        nodes.append(RENDER_NODE)
    return {node: root.may_write(node) for node in nodes}


def read_driver_size(root: Root, board: Board) -> int:
    """Bytes of libcuda; 0 if it is absent, or the empty file that a runtime would mount over."""
    paths = [path for folder in _DRIVER_FOLDERS for path in root.glob(f"{folder}/libcuda.so*")]
    if not paths and not root.whole:
        raise Unreadable("the folder has no copy of libcuda.so.1")
    return max((root.size(path) or 0 for path in paths), default=0)
