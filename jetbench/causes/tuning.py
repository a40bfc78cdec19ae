"""What limits `jetbench tune`."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "no-gpu-candidate",
        "warning",
        "No candidate ran on the GPU",
        "On a Jetson the fastest form is usually a TensorRT engine, so the result may be far from "
        "the best.",
        "Find out why the GPU is out of reach, mend that, and tune again with the converters:\n"
        "    jetbench doctor\n"
        "    jetbench tune MODEL --out DIR --install",
    ),
    Cause(
        "accuracy-unproven",
        "warning",
        "These inputs cannot show that a candidate is right",
        "Where the outputs do not depend on the inputs, or a detector finds nothing, a broken "
        "model would match them too.",
        "Give real inputs on which the model responds, or a comparison of your own:\n"
        "    jetbench tune MODEL --out DIR --input frames/\n"
        "    jetbench tune MODEL --out DIR --compare-with my_check.py",
    ),
    Cause(
        "reduced-precision-held-back",
        "info",
        "A faster candidate needs real inputs to win",
        "FP16 and INT8 can match on generated inputs and fail on real ones.",
        "Tune again with --input, or take the risk with --allow-reduced-precision.",
    ),
)
