"""Where the time before the first result went."""

from jetbench.causes import finding
from jetbench.record import Holds, Record, figure, headline
from jetbench.record.commands import command_line
from jetbench.rules.registry import CannotCheck, Outcome, rule

_SLOW_LOAD_S = 2.0
_MOSTLY = 0.6
_SLOW_IMPORT_S = 5.0
_STILL_COLD_PCT = 10  # Read-ahead by another program may bring a few pages back.


@rule("protobuf-pure-python", Holds.STARTUP)
def cost_of_slow_protobuf(record: Record) -> Outcome:
    """No part of the load was spent in pure-Python protobuf."""
    result = headline(record)
    if result is None or not {"load_protobuf_s", "protobuf_s"} <= set(result.metrics):
        return None
    load_s, in_load_s = figure(result, "load_s"), figure(result, "load_protobuf_s")
    in_call_s = figure(result, "protobuf_s") - in_load_s
    where = " It slows building the graph too, not only parsing." * (
        "load_parse_s" in result.metrics
    )
    return finding(
        "protobuf-pure-python",
        f"For this model it took {in_load_s:.2f} s of the {load_s:.2f} s load "
        f"({in_load_s / load_s:.0%}), and {in_call_s:.2f} s of the first call.{where}",
        cost_s=in_load_s + in_call_s,
    )


@rule("savedmodel-python-load", Holds.STARTUP)
def functions_rebuild_quickly(record: Record) -> Outcome:
    """A SavedModel's load is not mostly the rebuilding of its functions."""
    result = headline(record)
    if not result or result.variant != "signature" or "load_protobuf_s" in result.metrics:
        return None
    load_s, build_s = figure(result, "load_s"), figure(result, "load_build_s")
    if not (load_s >= _SLOW_LOAD_S and build_s >= _MOSTLY * load_s):
        return None
    path = record.details["model"]["path"]
    return finding(
        "savedmodel-python-load",
        f"Building the graph took {build_s:.1f} s of the {load_s:.1f} s load.",
        cost_s=build_s,
        fix="Find the form of it that starts soonest:\n"
        + command_line("jetbench", "tune", path, "--goal", "startup", "--out", "tuned"),
    )


@rule("slow-import", Holds.STARTUP)
def import_is_quick(record: Record) -> Outcome:
    """Importing the runtime takes under 5 s."""
    import_s = figure(headline(record), "import_s")
    if import_s >= _SLOW_IMPORT_S and "import_s" not in record.stack:
        evidence = f"The import took {import_s:.1f} s, apart from the load."
        return finding("slow-import", evidence, cost_s=import_s)
    return None


@rule("first-inference-warmup", Holds.STARTUP)
def first_call_is_ordinary(record: Record) -> Outcome:
    """The first call takes at most ten times as long as the later ones."""
    result = headline(record)
    if result and "no_first_call" in result.details:
        raise CannotCheck(f"No first call was made. {result.details['no_first_call']}")
    first_ms, usual_ms = 1000 * figure(result, "first_call_s"), figure(result, "latency_p50_ms")
    if not first_ms > 10 * usual_ms:
        return None
    return finding(
        "first-inference-warmup",
        f"The first call took {first_ms:.0f} ms and later ones {usual_ms:.2f} ms. "
        "It is not part of the latency figures.",
        cost_s=(first_ms - usual_ms) / 1000,
    )


@rule("keras3-legacy-model", Holds.STARTUP)
def usual_loader_works(record: Record) -> Outcome:
    """tf.saved_model.load can load the model."""
    result = headline(record)
    if result is None or result.details.get("loader") != "v1":
        return None
    return finding(
        "keras3-legacy-model",
        "tf.saved_model.load fails on the Keras 2 optimizer in this model "
        f"({result.details['loader_reason']}). These figures are for the v1 loader.",
        severity="warning",
        fix="Save the model again with include_optimizer=False, or load it in a session:\n"
        "    session = tf.compat.v1.Session(graph=tf.Graph())\n"
        "    with session.graph.as_default():\n"
        "        meta_graph = tf.compat.v1.saved_model.load(session, ['serve'], path)\n"
        "    signature = meta_graph.signature_def['serving_default']",
    )


@rule("model-not-evicted", Holds.STARTUP)
def cold_load_was_cold(record: Record) -> Outcome:
    """--cold took the model out of the page cache."""
    result = headline(record)
    cached_pct = result.details.get("still_cached_pct") if result else None
    if cached_pct is None:
        return None
    if cached_pct <= _STILL_COLD_PCT:
        return "the model's files were out of the page cache before each load"
    return finding(
        "model-not-evicted",
        f"After eviction, the kernel reported {cached_pct:.0f}% of the model as still cached. "
        "It also says so of files that you may not write.",
    )
