"""What can go wrong while changing the machine, or choosing a power mode."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "fix-failed",
        "error",
        "A fix did not take, and was rolled back",
        "Each change is read back, since NVIDIA's tools report success for many failures. This one "
        "failed or did not read back, so the state from before it was restored.",
        "Run the fix's command by hand to see all of its output. To list the commands:\n"
        "    jetbench fix",
    ),
    Cause(
        "no-mode-meets-latency",
        "error",
        "No power mode is fast enough",
        "In each mode that was measured, the model's median latency is above the limit.",
        "Try any mode that needs a reboot, or look for a faster form of the model:\n"
        "    jetbench tune MODEL --out tuned",
    ),
)
