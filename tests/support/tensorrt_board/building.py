"""The bindings that parse, calibrate and build."""

from pathlib import Path

from . import builder, engine, parser
from .facts import BOARD, MAJOR, VERSION, library, note
from .pybind import Bound, Dims, Overridable, addresses, buffer, integer, members, typed
from .runtime import DTYPES, ILogger, call_back, log_to, logged

BuilderFlag = members("BuilderFlag", "FP16 INT8 DEBUG GPU_FALLBACK")
MemoryPoolType = members("MemoryPoolType", "WORKSPACE DLA_MANAGED_SRAM DLA_LOCAL_DRAM")
NetworkDefinitionCreationFlag = members("NetworkDefinitionCreationFlag", "EXPLICIT_BATCH")


class IInt8Calibrator(Overridable):
    pass


class IInt8EntropyCalibrator2(IInt8Calibrator):
    _algorithm = "EntropyCalibration2"


class IInt8MinMaxCalibrator(IInt8Calibrator):
    _algorithm = "MinMaxCalibration"


class IHostMemory(bytes):
    nbytes = property(len)


class ITensor(Bound):
    def __init__(self, value):
        self._value = value

    name = property(lambda self: self._value.name)
    shape = property(lambda self: Dims(parser.dims(self._value)))
    dtype = property(lambda self: DTYPES[_dtype(self._value)])


def _dtype(value):
    return parser.TYPES[value.type.tensor_type.elem_type][1]


class INetworkDefinition(Bound):
    def __init__(self, flags):
        self._implicit, self._model, self._inputs = MAJOR < 10 and not flags & 1, None, []

    num_inputs = property(lambda self: len(self._inputs))
    has_implicit_batch_dimension = property(lambda self: self._implicit)

    @typed
    def get_input(self, index: integer):
        return ITensor(self._inputs[index]) if 0 <= index < self.num_inputs else None


class ParserError(Bound):
    def __init__(self, refusal):
        self._refusal = refusal

    def desc(self):
        return self._refusal.text

    def node(self):
        return self._refusal.number

    def __repr__(self):
        code = {3: "MODEL_DESERIALIZE_FAILED", 4: "INVALID_VALUE", 8: "UNSUPPORTED_NODE"}
        where = f"In node {self.node()} ({self._refusal.function})"
        return f"{where}: {code[self._refusal.code]}: {self.desc()}"


class OnnxParser(Bound):
    @typed
    def __init__(self, network: INetworkDefinition, logger: ILogger):
        self._network, self._log, self._errors = network, log_to(logger), []

    num_errors = property(lambda self: len(self._errors))

    @typed
    def get_error(self, index: integer):
        return ParserError(self._errors[index])

    @typed
    def parse(self, model: buffer, path: str = None):
        try:
            if self._network._implicit:
                text = "This version of the ONNX parser only supports TensorRT INetworkDefinitions "
                text += "with an explicit batch dimension. Please ensure the network was created "
                text += "using the EXPLICIT_BATCH NetworkDefinitionCreationFlag."
                raise parser.Refusal("importModel", text, code=4)
            self._network._model = parser.parse(model, self._log)
        except parser.Refusal as refusal:
            self._errors.append(refusal)
            return False
        self._network._inputs = parser.inputs(self._network._model)
        return True

    @typed
    def parse_from_file(self, model: str):
        return Path(model).is_file() and self.parse(Path(model).read_bytes())


class IBuilderConfig(Bound):
    def __init__(self):
        self._flags, self._calibrator = set(), None
        self._workspace = 0 if VERSION < (8, 5) else BOARD.mib << 20

    @typed
    def set_flag(self, flag: BuilderFlag):
        self._flags.add(flag)

    @typed
    def _set_calibrator(self, calibrator: IInt8Calibrator):
        self._calibrator = calibrator

    @typed
    def _set_workspace(self, size: integer):
        self._workspace = size

    int8_calibrator = property(lambda self: self._calibrator, _set_calibrator)

    if MAJOR < 10:
        max_workspace_size = property(lambda self: self._workspace, _set_workspace)

    if VERSION >= (8, 5):

        @typed
        def set_memory_pool_limit(self, pool: MemoryPoolType, pool_size: integer):
            if pool is MemoryPoolType.WORKSPACE:
                self._workspace = pool_size


class Builder(Bound):
    @typed
    def __init__(self, logger: ILogger):
        self._log = log_to(logger)

    platform_has_fast_fp16 = property(lambda self: True)
    platform_has_fast_int8 = property(lambda self: BOARD.capability != "5.3")
    num_DLA_cores = property(lambda self: BOARD.dla_cores)

    @typed
    def create_network(self, flags: integer = 0):
        return INetworkDefinition(flags)

    def create_builder_config(self):
        return IBuilderConfig()

    @typed
    def build_serialized_network(self, network: INetworkDefinition, config: IBuilderConfig):
        return logged(self._log, self._build, network._model, config)

    def _build(self, model, config):
        if model is None:
            builder.fail(4, "Network must have at least one output")
        if any(-1 in parser.dims(value) for value in parser.inputs(model)):
            text = "Network has dynamic or shape inputs, but no optimization profile has been "
            builder.fail(4, text + "defined.")
        scales = None
        if BuilderFlag.INT8 in config._flags:
            scales = {} if builder.has_own_scales(model) else _calibrate(model, config._calibrator)
        fp16 = BuilderFlag.FP16 in config._flags
        data = builder.build(model, self._log, (), fp16, scales, workspace=config._workspace)
        return IHostMemory(data)


def _calibrate(model, calibrator):
    nothing = "Calibration failure occurred with no scaling factors detected. This could be due to "
    nothing += "no int8 calibrator or insufficient custom scales for network layers."
    if calibrator is None:
        builder.fail(4, nothing)
    cache = call_back(calibrator, "read_calibration_cache")
    scales = cache and builder.read_scales(buffer(cache), calibrator._algorithm)
    if scales:
        return scales
    if call_back(calibrator, "get_batch_size") != 1:  # The batch is in the network's shapes.
        builder.fail(3, "Parameter check failed, condition: batchSize == 1", "API Usage Error")
    numpy, inputs = library("numpy"), parser.inputs(model)[::-1]
    peaks, batches = dict.fromkeys(builder.float_inputs(model), 0.0), 0
    names = [value.name for value in inputs]
    for batch in iter(lambda: call_back(_Cast(calibrator), "get_batch", names) or None, None):
        batches += 1
        for value, address in zip(inputs, batch + [0] * len(inputs)):
            array = engine.device_array(address, parser.dims(value), _dtype(value))
            if value.name in peaks:
                peaks[value.name] = max(peaks[value.name], float(numpy.abs(array).max()))
    note("calibrations", batches)
    if not batches:
        builder.fail(4, nothing)
    scales = {name: (peak or 1) / 127 for name, peak in peaks.items()}
    cache = builder.write_scales(scales, calibrator._algorithm)
    with memoryview(cache) as view:  # It is TensorRT's memory, and gone after the call.
        call_back(calibrator, "write_calibration_cache", view)
    return scales


class _Cast:
    """A result of the wrong type is treated like an exception in get_batch."""

    def __init__(self, calibrator):
        self.calibrator = calibrator

    def get_batch(self, names):
        batch = self.calibrator.get_batch(list(names))
        return None if batch is None else addresses(batch)


_PUBLIC = [Builder, BuilderFlag, IBuilderConfig, IHostMemory, INetworkDefinition, ITensor]
_PUBLIC += [IInt8Calibrator, IInt8EntropyCalibrator2, IInt8MinMaxCalibrator, OnnxParser]
_PUBLIC += [NetworkDefinitionCreationFlag, ParserError] + [MemoryPoolType] * (VERSION >= (8, 5))
NAMES = {item.__name__: item for item in _PUBLIC}
