"""Faults of set-up that only the board's own state shows."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "power-mode-not-applied",
        "warning",
        "The board does not have the clocks of its power mode",
        "nvpmodel reports the mode that was chosen, not what the hardware gave. Restored clock "
        "settings or a script can lower the limits afterwards, and an Orin that was not flashed as "
        "a Super accepts MAXN_SUPER while it keeps its old clocks.",
        "Reboot, so that nvpmodel sets the mode again. If the limits stay low, look for a service "
        "that lowers them; for a Super mode, flash the board with its Super configuration.",
        "Pointing /etc/nvpmodel.conf at the Super file by hand. Trusting 'nvpmodel -q' alone.",
    ),
    Cause(
        "container-release-mismatch",
        "warning",
        "The container's image is for another JetPack than the host",
        "NVIDIA's runtime mounts the host's driver into the container. The CUDA and TensorFlow of "
        "an image for another JetPack generation were not built for that driver.",
        "Use an image for the host's JetPack. To see the release, on the host:\n"
        "    head -1 /etc/nv_tegra_release",
        "Making up a tag from the host's version: not every L4T release has an image.",
        ("wheel-jetpack-mismatch", "cuda-libs-missing", "cudnn-version-mismatch"),
    ),
    Cause(
        "docker-runtime-not-set-up",
        "info",
        "Docker on this board does not know NVIDIA's runtime",
        "Containers get the Jetson's GPU through that runtime. The host does not need it.",
        "If you use containers, register it:\n"
        "    sudo apt-get install nvidia-container-toolkit\n"
        "    sudo nvidia-ctk runtime configure --runtime=docker\n"
        "    sudo systemctl restart docker",
        "Installing a driver inside the container.",
    ),
    Cause(
        "container-memory-limit",
        "warning",
        "The container may use only a little memory",
        "The kernel kills a container's process at the container's limit, however much RAM the "
        "board has free.",
        "Raise or drop '--memory' in 'docker run' ('mem_limit' in Compose).",
        "Freeing memory on the host.",
        ("oom-kill",),
    ),
    Cause(
        "page-cache-holds-memory",
        "info",
        "Most of the available memory is held by the page cache",
        "Linux gives cached memory back on demand, but a Jetson's GPU driver can fail an "
        "allocation while little memory is truly free.",
        "Only if the GPU's pool is small or an allocation fails, drop the cache first:\n"
        "    sync && echo 3 | sudo tee /proc/sys/vm/drop_caches",
        "Dropping the cache as a habit: the next import and load must read everything again.",
        ("nvmap-alloc-failure",),
    ),
    Cause(
        "no-swap",
        "info",
        "A board with little RAM has no swap",
        "Loading or converting a model can briefly need more memory than running it. Without swap, "
        "such a peak gets the process killed.",
        "Turn JetPack's zram back on, and reboot:\n    sudo systemctl enable nvzramconfig",
        "Expecting swap to give the GPU more memory.",
        ("oom-kill",),
    ),
    Cause(
        "disk-nearly-full",
        "warning",
        "The system drive is nearly full",
        "pip, Python's bytecode and CUDA's cache of compiled kernels all need room. A cache that "
        "cannot be written is built again at every start.",
        "See what takes the room, and clear apt's downloads:\n"
        "    sudo du -xh --max-depth=2 / | sort -h | tail\n"
        "    sudo apt-get clean",
    ),
)
