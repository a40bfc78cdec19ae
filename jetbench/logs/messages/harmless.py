"""Messages that alarm people and mean nothing."""

from jetbench.logs.messages.message import notice

MESSAGES = (
    notice(
        "noise-numa",
        "does not support NUMA",
        "could not open file to read NUMA node",
        "Could not identify NUMA node",
        "NUMA node read from SysFS had negative value",
        "kernel may (?:not)? have been built with(?:out)? NUMA support",
    ),
    notice(
        "noise-factory-registered",
        r"Unable to register cu\w{3,4} factory",
        "computation placer already registered",
    ),
    notice(
        "noise-dataset-on-cpu",
        r"Executing op \w{0,40}(?:Dataset|Iterator)\w{0,30}? in device [\w/:]{0,60}?CPU",
        r"Dataset(?:V\d)?\):? /job[\w/:]{0,60}?CPU",
    ),
    notice(
        "noise-no-tensorrt",
        "TF-TRT Warning: Could not find TensorRT",
        "Cannot dlopen some TensorRT libraries",
        "Could not load dynamic library 'libnvinfer",
        unless=("tftrt-not-built",),
    ),
    notice(
        "noise-misc",
        "Failed to find bogomips",
        r"Number of eligible GPUs \(core count >= 8[^)]{0,40}\): 0",
        "Registers are spilled to local memory",
        "disabling MLIR crash reproducer",
        "None of the MLIR Optimization Passes are enabled",
        "setting because the TF_FORCE_GPU_ALLOW_GROWTH",
        r"All log messages before absl::InitializeLog",
        "PMIC@100C",
        r"You are using ptxas [\d.]+, which is older than",
        "Your CPU supports instructions that this TensorFlow binary was not compiled",
        "This TensorFlow binary is optimized",
        "oneDNN custom operations are on",
        "Not creating XLA devices",
        "Could not load dynamic library 'libcupti",
        "No training configuration found in",
        r"Passing \(type, 1\) or '1type' as a synonym",
        "Local rendezvous is aborting with status: OUT_OF_RANGE",
    ),
)
