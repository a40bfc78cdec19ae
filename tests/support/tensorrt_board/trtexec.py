"""The trtexec program, for building engines from ONNX files."""

import os
import re
import sys
import time
from pathlib import Path

from . import builder, engine, parser
from .facts import BOARD, MAJOR, MINOR, PATCH, TAG, VERSION, Failure, error, note

OPTIONS = """--onnx=<file> --saveEngine=<file> --fp16 --int8 --best --calib=<file> --noTF32
    --useDLACore=N --allowGPUFallback --timingCacheFile=<file> --verbose --shapes=spec
    --minShapes=spec --optShapes=spec --maxShapes=spec""".split()  # noqa: SIM905
OPTIONS += ["--workspace=N", "--buildOnly", "--explicitBatch"] if MAJOR < 10 else []
OPTIONS += ["--memPoolSize=poolspec"] if VERSION >= (8, 5) else []
OPTIONS += ["--skipInference"] if MAJOR >= 10 else []

_TIMING_CACHE = f"timing cache of {BOARD.version} for ".encode()
_NOT_CREATED = {(8, 0): "Engine creation failed", (8, 2): "Failed to create engine from model."}


def say(level, text):
    stamp = time.strftime("[%m/%d/%Y-%H:%M:%S] ")
    stream = sys.stderr if level in "WE" else sys.stdout
    # The old ones write every time stamp to stdout, even that of a line on stderr.
    print(stamp, end="", file=sys.stdout if VERSION < (8, 2) else stream, flush=True)
    print(f"[{level}] {text}", file=stream, flush=True)


def main(*arguments):
    def verdict(word):
        command = " ".join([sys.argv[0], *arguments])
        print(f"&&&& {word} TensorRT.trtexec [TensorRT v{TAG}] # {command}", flush=True)
        return int(word == "FAILED")

    verdict("RUNNING")
    if any(argument.split("=")[0] == "--onnx" for argument in arguments):
        note("builds", arguments)
    if not arguments or {"--help", "-h"}.intersection(arguments):
        _help()
        return 0 if arguments else verdict("PASSED")
    try:
        run = Run(arguments)
    except Failure as failure:
        _help()
        for line in failure.args:
            say("E", line)
        return verdict("FAILED")
    try:
        run.build()
    except Failure as failure:
        last = _NOT_CREATED.get(VERSION, "Failed to create engine from model or file.")
        for line in (*failure.args, last, "Engine set up failed") if failure.args else ():
            say("E", line)
        return verdict("FAILED")
    return verdict("PASSED")


def _help():
    hidden = ["--explicitBatch"] if VERSION >= (8, 2) else []
    lines = [f"  {option}" for option in [*OPTIONS, "--help, -h"] if option not in hidden]
    print("=== Model Options ===", *lines, sep="\n", flush=True)


def _number(text, function="stoi"):
    """Like C++, it reads as far as it can."""
    match = re.match(r"\s*[-+]?\d+" + (r"\.?\d*" if function == "stod" else ""), text)
    if not match:
        raise Failure(function)
    return float(match.group()) if function == "stod" else int(match.group())


def _shapes(text):
    pairs = [spec.rpartition(":") for spec in text.split(",") if spec]
    return {name.strip("'"): [_number(n) for n in dims.split("x")] for name, _, dims in pairs}


class Run:
    def __init__(self, arguments):
        self.options, unknown = {}, []
        for name, _, value in (argument.partition("=") for argument in arguments):
            if name in self.options or name not in [option.split("=")[0] for option in OPTIONS]:
                unknown.append(f"Unknown option: {name} {value}")
            self.options.setdefault(name, value)
        if unknown:
            raise Failure(*unknown)
        self.profile, self.workspace = self._profile(), self._workspace()
        self.core = _number(self.options.get("--useDLACore", "-1"))
        if not self.options.get("--onnx"):
            raise Failure("Model missing or format not recognized")
        if "--explicitBatch" in self.options and VERSION >= (8, 2):
            say("W", "--explicitBatch flag has been deprecated and has no effect!")
        self.int8 = self.has("--int8", "--best")
        self.fp16 = self.has("--fp16", "--best")

    def has(self, *names):
        return any(name in self.options for name in names)

    def log(self, level, text):
        """What the library logs."""
        if level != "V" or self.has("--verbose"):
            say(level, f"[TRT] {text}")

    def _profile(self):
        least, best, most = (
            _shapes(self.options.get(f"--{end}Shapes", "")) for end in ("min", "opt", "max")
        )
        if (least or most) and not (least and best and most):
            raise Failure(
                "Must specify only --optShapes or all of --minShapes, --optShapes, --maxShapes"
            )
        best = best or _shapes(self.options.get("--shapes", ""))
        return {n: [(least or best).get(n), best[n], (most or best).get(n)] for n in best}

    def _workspace(self):
        """In bytes, or None for all the memory."""
        size = 16 << 20 if VERSION < (8, 5) else None
        if self.has("--workspace"):
            size = _number(self.options["--workspace"], "stod") * 2**20
            if VERSION >= (8, 5):
                say("W", "--workspace flag has been deprecated by --memPoolSize flag.")
        for spec in filter(None, self.options.get("--memPoolSize", "").split(",")):
            pool, _, text = spec.rpartition(":")
            number = _number(text, "stod")
            unit = "M" if MAJOR < 10 or text[-1].isdigit() else text[-1].upper()
            if unit not in "BKMG":
                raise Failure(f"Error parsing \"{text}\": invalid unit specifier '{unit}'.")
            if number < 0:
                raise Failure(f"Negative memory pool size: {number:f}")
            if pool not in ("workspace", "dlaSRAM", "dlaLocalDRAM", "dlaGlobalDRAM"):
                raise Failure(f"Unknown memory pool: {pool or text}")
            if pool == "workspace":
                size = number * 1024 ** "BKMG".index(unit)
        return size

    def build(self):
        self._introduce()
        started = time.monotonic()
        model = self._parse()
        try:
            profile = self._fit_profile(model)
            if self.core >= BOARD.dla_cores:
                raise Failure(f"Cannot create DLA engine, {self.core} not available")
        except Failure as failure:
            text = "Network And Config setup failed"
            raise Failure(*failure.args, text, *self._building_failed()) from None
        self.timing_cache = self._load_timing_cache()
        dla = self.core >= 0 and ("fallback" if self.has("--allowGPUFallback") else "alone")
        fp16 = self.fp16 or bool(dla and not self.int8)
        try:
            scales = self._scales(model)
            data = builder.build(model, self.log, profile, fp16, scales, dla, self.workspace)
        except Failure as failure:
            if not failure.args:
                raise
            lines = [self._recorded(line) for line in failure.args]
            lines += ["Engine could not be created from network"] if VERSION > (8, 0) else []
            raise Failure(*lines, *self._building_failed()) from None
        self._save(data, f"Engine built in {time.monotonic() - started:g} sec.")
        if not self.has("--buildOnly", "--skipInference"):
            self._infer(data)

    @staticmethod
    def _building_failed():
        return ["Building engine failed"] if VERSION > (8, 0) else []

    @staticmethod
    def _recorded(line):
        """trtexec takes the library's errors from a recorder, not from the logger."""
        code, text = re.search(r"Code (\d+)", line).group(1), re.sub(r"^\d+: ", "", line)
        return f"Error[{code}]: {text}"

    def _introduce(self):
        mib = f"{(self.workspace or 0) / 2**20:g} MiB" if self.workspace is not None else "default"
        for line in (
            "=== Model Options ===",
            "Format: ONNX",
            f"Model: {self.options['--onnx']}",
            "=== Build Options ===",
            f"Workspace: {mib}" if VERSION < (8, 5) else f"Memory Pools: workspace: {mib}",
            f"Precision: FP32{'+FP16' * self.fp16}{'+INT8' * self.int8}",
            "=== Device Information ===",
            f"Selected Device: {BOARD.gpu}",
            f"Compute Capability: {BOARD.capability}",
            f"SMs: {BOARD.sms}",
            f"Device Global Memory: {BOARD.mib} MiB",
            "",
            f"TensorRT version: {TAG if VERSION == (8, 0) else f'{MAJOR}.{MINOR}.{PATCH}'}",
        ):
            say("I", line)

    def _parse(self):
        path = self.options["--onnx"]
        say("I", "Start parsing network model" + "." * (MAJOR >= 10))
        try:
            model = parser.parse(Path(path).read_bytes(), self.log)
        except OSError:
            print(f"Could not open file {path}", file=sys.stderr, flush=True)
            lines = [f"ModelImporter.cpp:735: Failed to parse ONNX model from file: {path}"]
        except parser.Refusal as refusal:
            lines = refusal.lines()
        else:
            new = "Finished parsing network model. Parse time: 0.01"
            say("I", "Finish parsing network model" if MAJOR < 10 else new)
            return model
        lines = [f"[TRT] {line}" for line in lines]
        raise Failure(*lines, "Failed to parse onnx file", "Parsing model failed")

    def _fit_profile(self, model):
        shapes = {value.name: parser.dims(value) for value in parser.inputs(model)}
        for name in set(self.profile) - set(shapes) if VERSION > (8, 0) else ():
            raise Failure(
                f'Cannot find input tensor with name "{name}" in the network inputs! Please make '
                "sure the input tensor names are correct."
            )
        dynamic = {name: shape for name, shape in shapes.items() if -1 in shape}
        if self.profile and not dynamic:
            raise Failure(
                "Static model does not take explicit shapes since the shape of inference tensors "
                "will be determined by the model itself"
            )
        profile = {}
        for name, shape in dynamic.items():
            ones = [abs(size) for size in shape]
            ends = profile[name] = self.profile.get(name, [ones] * 3)
            if name not in self.profile:
                text = f"Dynamic dimensions required for input: {name}, but no shapes were provided"
                say("W", f"{text}. Automatically overriding shape to: {'x'.join(map(str, ones))}")
            if any(len(end or ()) != len(shape) for end in ends) or not all(
                0 <= a <= b <= c and (size == -1 or a == c == size)
                for size, a, b, c in zip(shape, *ends)
            ):
                raise Failure("Required optimization profile is invalid")
        return profile

    def _scales(self, model):
        if not self.int8:
            return None
        names, path = builder.float_inputs(model), self.options.get("--calib")
        if builder.has_own_scales(model):
            return {}
        if not path:
            text = "Calibrator is not being used. Users must provide dynamic range for all tensors"
            self.log("W", text + " that are not Int32 or Bool.")
            return dict.fromkeys(names, 2 / 127)
        if not os.path.exists(path):  # It calibrates on random numbers from -1 to 1, and is quiet.
            return dict.fromkeys(names, 1 / 127)
        scales = builder.read_scales(Path(path).read_bytes(), "EntropyCalibration2")
        if scales is None:  # It calibrates afresh, but made no inputs because there was a file.
            self.log("W", "Calibration table does not match calibrator algorithm type.")
            text = f'Parameter check failed, condition: nullPtrAllowed. Tensor "{names[0]}" is '
            builder.fail(3, text + "bound to nullptr", "API Usage Error")
        self.log("I", "Reading Calibration Cache for calibrator: EntropyCalibration2")
        return scales

    def _load_timing_cache(self):
        """The path to write it to after the build, if any."""
        path = self.options.get("--timingCacheFile")
        if not path:
            return None
        if MAJOR >= 10 and Path(path).parent.is_dir():
            Path(f"{path}.lock").touch()  # It is never removed.
        if not os.path.exists(path):
            text = "A new timing cache will be generated and written."
            say("W", f"Could not read timing cache from: {path}. {text}")
            return path
        data = Path(path).read_bytes()
        say("I", f"Loaded {len(data)} bytes of timing cache from {path}")
        if data and not (data.startswith(_TIMING_CACHE) and data.endswith(b"\n")):
            text = "Serialization assertion failed.Timing cache cannot be read"
            line = error(1, "Serialization", text, "IBuilderConfig::createTimingCache")
            say("E", self._recorded(line))
            if MAJOR < 10:
                raise Failure("TimingCache creation failed", *self._building_failed())
            say("E", "TimingCache creation failed")  # It builds without, and never mends the file.
            return None
        return path

    def _save(self, data, built):
        cache, path = self.timing_cache, self.options.get("--saveEngine")
        if MAJOR >= 10:
            say("I", built)
        if cache:
            try:
                size = Path(cache).write_bytes(_TIMING_CACHE + f"{BOARD.gpu}\n".encode())
                say("I", f"Saved {size} bytes of timing cache to {cache}")
            except OSError:
                say("W", f"Could not write timing cache to: {cache}")
        try:
            if path:
                Path(path).write_bytes(data)
        except OSError:
            raise Failure("Saving engine to file failed.") from None
        if MAJOR < 10:
            say("I", built)

    def _infer(self, data):
        ms = BOARD.call_ms.get(engine.deserialize(data, self.log).precision) or 0.1
        say("I", "Starting inference")
        say("I", "=== Performance summary ===")
        say("I", f"Throughput: {1000 / ms:g} qps")
        for name in ("Latency", "GPU Compute Time"):
            figures = (f"{figure} = {ms:g} ms" for figure in ("min", "max", "mean", "median"))
            say("I", f"{name}: {', '.join(figures)}, percentile(99%) = {ms:g} ms")
