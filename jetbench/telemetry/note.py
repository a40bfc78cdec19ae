"""Says in a sentence or two where a run's telemetry came from."""

from typing import List

from jetbench.record.types.telemetry import Telemetry


def telemetry_note(facts: Telemetry) -> str:
    if facts["requested"] == "none":
        return "Telemetry was turned off."
    used = [
        " ".join(filter(None, [source["name"], source.get("version")]))
        + f" at {source['rate_hz']:g} Hz"
        for source in facts["sources"]
    ]
    first = f"Telemetry came from {' and '.join(used)}." if used else "There was no telemetry."
    return " ".join([first, *troubles(facts)])


def troubles(facts: Telemetry) -> List[str]:
    """A sentence for each source that failed, and one for the time without samples."""
    sentences = []
    for switch in facts["switches"]:
        name = switch["from"]
        what = "could not be used" if name in facts["unavailable"] else "stopped"
        when = "" if name in facts["unavailable"] else f" after {switch['at_s']:.0f} s"
        then = f", so {switch['to']} took over" if switch["to"] else ""
        sentences.append(f"{name} {what}{when} ({switch['reason']}){then}.")
    if facts["gaps"]:
        seconds = sum(gap["seconds"] for gap in facts["gaps"])
        sentences.append(f"Samples are missing for {seconds:.1f} s.")
    return sentences
