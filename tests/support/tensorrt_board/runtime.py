"""The bindings that load and run an engine."""

import functools
import operator
import sys
import time

from . import engine
from .facts import BOARD, MAJOR, VERSION, Failure, abort, error, library
from .pybind import (
    Bound,
    Dims,
    Enum,
    Overridable,
    addresses,
    buffer,
    index_or_name,
    integer,
    integers,
    members,
    typed,
)

_TYPES = [("FLOAT", "float32", 4), ("HALF", "float16", 2), ("INT8", "int8", 1)]
_TYPES += [("INT32", "int32", 4), ("BOOL", "bool", 1)]
_TYPES += [("UINT8", "uint8", 1)] if VERSION >= (8, 5) else []
if MAJOR >= 10:
    _TYPES += [("FP8", "fp8", 1), ("BF16", "bfloat16", 2), ("INT64", "int64", 8)]
    _TYPES += [("INT4", "int4", 0.5)]


class _Sized(Enum):
    itemsize = property(lambda self: _TYPES[self.value][2])


DataType = _Sized("DataType", [name for name, _, _ in _TYPES], start=0)
DTYPES = {alias: DataType[name] for name, alias, _ in _TYPES}
TensorIOMode = members("TensorIOMode", "NONE INPUT OUTPUT")
_Severity = members("Severity", "INTERNAL_ERROR ERROR WARNING INFO VERBOSE")


def nptype(trt_type):
    numpy = library("numpy")
    boolean = numpy.bool if MAJOR < 10 else numpy.bool_  # Whichever type is asked for.
    for alias, member in DTYPES.items():
        if member is trt_type and (alias == "bool" or hasattr(numpy, alias)):
            return boolean if alias == "bool" else getattr(numpy, alias)
    raise TypeError("Could not resolve TensorRT datatype to an equivalent numpy datatype.")


def volume(iterable):
    return functools.reduce(operator.mul, iterable, 1)


def call_back(target, method, *arguments):
    """No exception gets out of a method that C++ calls, not even Ctrl-C."""
    try:
        return getattr(target, method)(*arguments)
    except BaseException as problem:
        if VERSION < (8, 5):  # These do not catch it, and C++ ends the process.
            text = "terminate called after throwing an instance of 'pybind11::error_already_set'"
            print(f"{text}\n  what():  {problem!r}", file=sys.stderr, flush=True)
            abort()
        text = f"[ERROR] Exception caught in {method}(): {type(problem).__name__}: {problem}"
        print(text, file=sys.stderr, flush=True)
        return None


class ILogger(Overridable):
    Severity = _Severity
    INTERNAL_ERROR, ERROR, WARNING, INFO, VERBOSE = _Severity


class Logger(ILogger):
    @typed
    def __init__(self, min_severity: _Severity = _Severity.WARNING):
        super().__init__()
        self._least = min_severity

    min_severity = property(lambda self: self._least, __init__)

    @typed
    def log(self, severity: _Severity, msg: str):
        if severity.value > self._least.value:
            return
        if VERSION < (8, 2):
            print(f"[TensorRT] {severity.name}: {msg}", file=sys.stderr, flush=True)
        else:  # On stdout, even an error.
            stamp = time.strftime("%m/%d/%Y-%H:%M:%S")
            print(f"[{stamp}] [TRT] [{'FEWIV'[severity.value]}] {msg}", flush=True)


def log_to(logger):
    return lambda level, text: call_back(logger, "log", _Severity("FEWIV".index(level)), text)


def logged(log, function, *arguments):
    """TensorRT raises nothing: it logs, and returns None."""
    try:
        return function(*arguments)
    except Failure as failure:
        for line in failure.args:
            log("E", line)
        return None


def _misuse(condition, where):
    return error(3, "API Usage Error", f"Parameter check failed, condition: {condition}", where)


@typed
def init_libnvinfer_plugins(logger, namespace: str):
    if not (logger is None or isinstance(logger, ILogger)):
        raise TypeError("init_libnvinfer_plugins(): incompatible function arguments.")
    return True


class IProfiler(Overridable):
    pass


class Runtime(Bound):
    @typed
    def __init__(self, logger: ILogger):
        self._log, self._core = log_to(logger), 0 if BOARD.dla_cores else -1

    @typed
    def _set_core(self, core: integer):
        if 0 <= core < BOARD.dla_cores:
            self._core = core
        else:
            self._log("E", _misuse("dlaCore < getNbDLACores()", "IRuntime::setDLACore"))

    DLA_core = property(lambda self: self._core, _set_core)
    num_DLA_cores = property(lambda self: BOARD.dla_cores)

    @typed
    def deserialize_cuda_engine(self, serialized_engine: buffer):
        plan = logged(self._log, engine.deserialize, serialized_engine, self._log)
        return plan and ICudaEngine(plan, self._log)


class ICudaEngine(Bound):
    def __init__(self, plan, log):
        self._plan, self._log = plan, log

    def _tensor(self, key):
        """The real one logs and answers with nonsense, which a test would miss."""
        for index, tensor in enumerate(self._plan.tensors):
            if key in (index, tensor.name):
                return tensor
        raise IndexError(f"The engine has no tensor {key!r}")

    def _dims(self, shape):
        return Dims(shape[1:] if self._plan.max_batch else shape)

    def _profile(self, key, index):
        if index != 0 or not self._tensor(key).is_input:
            raise IndexError(f"{key!r} has no profile {index}")
        return [self._dims(shape) for shape in self._tensor(key).profile]

    def __getitem__(self, index):
        return self._plan.tensors[index].name

    num_layers = property(lambda self: len(self._plan.layers))
    num_optimization_profiles = property(lambda self: 1)
    has_implicit_batch_dimension = property(lambda self: bool(self._plan.max_batch))

    def create_execution_context(self):
        return IExecutionContext(self)

    if MAJOR < 10:
        num_bindings = property(lambda self: len(self._plan.tensors))
        max_batch_size = property(lambda self: self._plan.max_batch or 1)

        def __len__(self):
            return len(self._plan.tensors)

        @typed
        def get_binding_name(self, index: integer):
            return self._tensor(index).name

        @typed
        def get_binding_index(self, name: str):
            return list(self).index(name) if name in self else -1

        @typed
        def binding_is_input(self, index: index_or_name):
            return self._tensor(index).is_input

        @typed
        def get_binding_shape(self, index: index_or_name):
            return self._dims(self._tensor(index).shape)

        @typed
        def get_binding_dtype(self, index: index_or_name):
            return DTYPES[self._tensor(index).dtype]

        @typed
        def get_binding_vectorized_dim(self, index: integer):
            return self._tensor(index) and -1

        @typed
        def get_profile_shape(self, profile_index: integer, binding: index_or_name):
            return self._profile(binding, profile_index)

    if VERSION >= (8, 5):
        num_io_tensors = property(lambda self: len(self._plan.tensors))

        @typed
        def get_tensor_name(self, index: integer):
            return self._tensor(index).name

        @typed
        def get_tensor_mode(self, name: str):
            if name not in self:
                return TensorIOMode.NONE
            return TensorIOMode.INPUT if self._tensor(name).is_input else TensorIOMode.OUTPUT

        @typed
        def get_tensor_shape(self, name: str):
            return self._dims(self._tensor(name).shape)

        @typed
        def get_tensor_dtype(self, name: str):
            return DTYPES[self._tensor(name).dtype]

        @typed
        def get_tensor_vectorized_dim(self, name: str):
            return self._tensor(name) and -1

        @typed
        def get_tensor_profile_shape(self, name: str, profile_index: integer):
            return self._profile(name, profile_index)


class IExecutionContext(Bound):
    def __init__(self, owner):
        self._engine, self._plan, self._log, self._profiler = owner, owner._plan, owner._log, None
        self._shapes = {tensor.name: tensor.shape for tensor in self._plan.tensors}

    @typed
    def _set_profiler(self, profiler: IProfiler):
        self._profiler = profiler

    engine = property(lambda self: self._engine)
    profiler = property(lambda self: self._profiler, _set_profiler)

    @property
    def all_binding_shapes_specified(self):
        return all(-1 not in self._shapes[t.name] for t in self._plan.tensors if t.is_input)

    def _set_shape(self, key, shape):
        tensor = self._engine._tensor(key)
        least, _, most = tensor.profile
        fits = len(shape) == len(least) and all(a <= n <= b for a, n, b in zip(least, shape, most))
        if not (tensor.is_input and fits) or self._plan.max_batch:
            text = f"Supplied binding dimension {shape} is outside the profile {least}..{most}."
            self._log("E", _misuse(f"satisfyProfile. {text}", "IExecutionContext::setInputShape"))
            return False
        changed, self._shapes[tensor.name] = shape != self._shapes[tensor.name], shape
        if changed and self.all_binding_shapes_specified:
            found = engine.output_shapes(self._plan.session, self._plan.tensors, self._shapes)
            self._shapes.update({n: found[n] for n in found if not self._engine._tensor(n).by_data})
        return True

    def _get_shape(self, key):
        return self._engine._dims(self._shapes[self._engine._tensor(key).name])

    def _execute(self, bindings, batch):
        for holds, condition in (
            (batch is not None or not self._plan.max_batch, "!mEngine.hasImplicitBatchDimension()"),
            (batch is None or 0 < batch <= self._plan.max_batch, "batchSize <= getMaxBatchSize()"),
            (self.all_binding_shapes_specified, "allInputDimensionsSpecified()"),
            (len(bindings) == len(self._shapes) and all(bindings), "bindings[x] != nullptr"),
            (not any(t.by_data for t in self._plan.tensors), "outputAllocator != nullptr"),
        ):
            if not holds:
                raise Failure(_misuse(condition, "IExecutionContext::executeV2"))
        shapes = {n: [batch, *shape[1:]] if batch else shape for n, shape in self._shapes.items()}
        started = time.perf_counter()
        engine.execute(self._plan, bindings, shapes)
        if self._profiler is not None:
            ms, layers = (time.perf_counter() - started) * 1000, self._plan.layers
            for number, name in enumerate(layers, 1):  # Later layers are slower.
                share = number / sum(range(len(layers) + 1))
                call_back(self._profiler, "report_layer_time", name, ms * share)
        return True

    @typed
    def execute_v2(self, bindings: addresses):
        return bool(logged(self._log, self._execute, bindings, None))

    if BOARD.does_nothing:
        execute_v2 = lambda self, bindings: True  # noqa: E731, F811

    if MAJOR < 10:

        @typed
        def execute(self, batch_size: integer = 1, bindings: addresses = ()):
            batch = batch_size if self._plan.max_batch or batch_size != 1 else None
            return bool(logged(self._log, self._execute, bindings, batch))

        @typed
        def set_binding_shape(self, binding: integer, shape: integers):
            return self._set_shape(binding, shape)

        @typed
        def get_binding_shape(self, binding: integer):
            return self._get_shape(binding)

    if VERSION >= (8, 5):

        @typed
        def set_input_shape(self, name: str, shape: integers):
            return self._set_shape(name, shape)

        @typed
        def get_tensor_shape(self, name: str):
            return self._get_shape(name)


_PUBLIC = [DataType, Dims, ICudaEngine, IExecutionContext, ILogger, IProfiler, Logger, Runtime]
_PUBLIC += [init_libnvinfer_plugins, nptype, volume] + [TensorIOMode] * (VERSION >= (8, 5))
NAMES = {**DTYPES, **{item.__name__: item for item in _PUBLIC}}
