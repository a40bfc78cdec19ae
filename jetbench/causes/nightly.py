"""What only a scheduled run shows."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "budget-broken",
        "error",
        "A budget is not met",
        "A figure is beyond the limit that the config sets, or could not be measured.",
        "Mend the other findings first, then look for a faster form of the model:\n"
        "    jetbench tune MODEL --out tuned",
    ),
    Cause(
        "fell-back-to-cpu",
        "error",
        "A model that ran on the GPU now runs on the CPU",
        "Figures from different devices are never compared, so no verdict shows this.",
        "Find out why TensorFlow lost the GPU:\n"
        "    jetbench doctor\n"
        "If it is meant, give the model `device: cpu` in the config.",
    ),
    Cause(
        "board-state-unmet",
        "error",
        "The board is not in the state that the config requires",
        "Nothing was measured, since the figures would not compare with the baseline.",
        "Set the mode and the clocks, or let a run as root hold them for its duration:\n"
        "    board: {power_mode: MAXN, clocks_pinned: true, hold: true}",
    ),
    Cause(
        "runs-skipped",
        "error",
        "Run after run has been skipped",
        "A skipped run is not judged, so a regression would go unseen.",
        "Pause the other software with `before` and `after` in the config, or run at another "
        "time. If that load is always there, raise `busy_above`.",
    ),
    Cause(
        "run-unfinished",
        "warning",
        "An earlier run never finished",
        "It was killed, or the board went down. A board that restarts under load usually has a "
        "power supply that is too weak.",
        "Look in the system's log for what ended it, such as a time limit or the OOM killer:\n"
        "    journalctl -e",
    ),
    Cause(
        "deadline-passed",
        "error",
        "The suite did not finish by its deadline",
        "The trials that had ended were kept, and the rest were not run.",
        "Raise `deadline`, or lower `runs`. Leave time for a model that looks slower to be "
        "measured twice.",
    ),
    Cause(
        "suite-command-failed",
        "error",
        "A command before or after the run failed",
        "After a failure before it, nothing is measured. After one after it, the software that "
        "was paused may still be paused.",
        "Its output is on standard error. Try it by hand, in the config's folder.",
    ),
    Cause(
        "board-not-cooled",
        "warning",
        "The board was not known to be cool",
        "The run went on without reaching the temperature that the config asks for.",
        "Check the fan, allow a longer `cool_down`, or raise `cool_below`.",
    ),
    Cause(
        "board-unnamed",
        "info",
        "Nothing here tells this board from another",
        "Its runs are filed under a name that belongs to the store, so boards that share or copy "
        "that store would share one history.",
        "Give each board a name of its own:\n    export JETBENCH_BOARD_ID=robot-7",
    ),
    Cause(
        "run-not-stored",
        "error",
        "This run could not be stored",
        "The earlier runs are as they were. A full disk is the usual reason.",
        "Make room. If this run's record was saved, add it:\n    jetbench history import run.json",
    ),
)
