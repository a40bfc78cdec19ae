"""Each line must fail the type check: mypy reports an `ignore` that it does not need."""

from jetbench.record import Record


def misspell(record: Record) -> None:
    print(record.details["tunning"])  # type: ignore[typeddict-item]
    print(record.board.get("l4x"))  # type: ignore[typeddict-item]
    print("gpu" in record.stack)  # type: ignore[typeddict-item]
    print(record.stack.get("numpy", {}).get("release"))  # type: ignore[typeddict-item]
    record.results[0].details["trails"] = []  # type: ignore[typeddict-unknown-key]
