"""Running short of the RAM that a Jetson's CPU and GPU share."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "gpu-memory-starved",
        "warning",
        "Little memory is free for the GPU",
        "A Jetson's GPU has no memory of its own. TensorFlow sizes its GPU pool once, from the RAM "
        "that is free at start-up, so whatever else is running shrinks it for good.",
        "Free RAM before TensorFlow starts: close browsers, old notebook kernels and other "
        "TensorFlow processes. To see what holds it, and to stop the desktop until the next boot:\n"
        "    ps -eo rss,pid,comm --sort=-rss | head\n"
        "    sudo systemctl isolate multi-user.target",
        "A smaller batch, when even tiny tensors fail. Swap, which does not enlarge the pool.",
        ("gpu-oom", "bfc-workspace-warning", "cudnn-init-failed", "oom-kill", "gpu-not-working"),
    ),
    Cause(
        "gpu-memory-grab",
        "warning",
        "TensorFlow may reserve RAM that the CPU needs too",
        "Unless told otherwise, TensorFlow claims its whole GPU pool at the first op. On a Jetson "
        "that is most of the board's RAM, however small the model.",
        "Let the pool grow as needed. Set this before the program starts:\n"
        "    export TF_FORCE_GPU_ALLOW_GROWTH=true",
        "Turning growth on after the GPU is in use. Expecting it to make a large model fit.",
        ("oom-kill", "swap-thrash", "cudnn-init-failed"),
    ),
    Cause(
        "oom-kill",
        "error",
        "A process was killed for lack of memory",
        "When RAM or a container's allowance runs out, the kernel ends a process with SIGKILL. "
        "Python gets no chance to print a traceback; the shell only says 'Killed'.",
        "Confirm it in the kernel's log, and stop TensorFlow from reserving the whole pool:\n"
        "    sudo dmesg | grep -i 'killed process'\n"
        "    export TF_FORCE_GPU_ALLOW_GROWTH=true\n"
        "Then close other programs, convert models in a process of their own, or use a smaller "
        "model or batch.",
        "Adding more and more swap. Reinstalling TensorFlow.",
    ),
    Cause(
        "gpu-oom",
        "error",
        "The GPU's memory ran out",
        "The weights and intermediate tensors need more than TensorFlow's GPU pool can give.",
        "Check that the pool ('Created device ... with N MB') is a fair share of the memory, and "
        "close other programs if it is not. Otherwise use a smaller batch, a smaller input or "
        "FP16.",
        "Swap. Hiding the GPU, which only moves the work to the CPU.",
        ("bfc-workspace-warning", "cudnn-init-failed", "tftrt-native-fallback"),
    ),
    Cause(
        "swap-thrash",
        "warning",
        "Memory is so short that the system swaps",
        "Pages are moving to and from swap while the program runs, and it waits for each. Swap "
        "that is merely occupied does no harm.",
        "Use less memory: close other programs, shrink the batch, and set\n"
        "    export TF_FORCE_GPU_ALLOW_GROWTH=true\n"
        "A swap file on disk helps a one-off conversion. zram is itself kept in RAM.",
        "Adding swap to give the GPU more memory.",
        ("oom-kill",),
    ),
    Cause(
        "bfc-workspace-warning",
        "info",
        "An optional GPU allocation failed, and work went on",
        "TensorFlow asked for scratch space to try a faster algorithm, did not get it, and used "
        "another. Requests of gigabytes fail routinely; small ones fail when the pool is nearly "
        "full.",
        "Usually nothing. With more free RAM, a faster convolution algorithm may be chosen.",
        "Reading it as an out-of-memory error.",
    ),
    Cause(
        "nvmap-alloc-failure",
        "warning",
        "The GPU driver could not allocate memory",
        "The Jetson's nvmap driver can fail while much RAM looks available, because that RAM is "
        "held by the page cache. Some programs carry on afterwards.",
        "Drop the page cache, or reboot, and start the program again:\n"
        "    sync && echo 3 | sudo tee /proc/sys/vm/drop_caches",
        "Reading the long number in the message as a size: it is the same in every program.",
        ("gpu-oom", "cudnn-init-failed"),
    ),
)
