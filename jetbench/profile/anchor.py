"""Which of a thread's calls comes once for each frame."""

from typing import Dict, List, Optional, Sequence

from jetbench.profile.spans import Role, Site, Span

_FEWEST_CALLS = 3
# Calls that come equally often vote together. So a camera outvotes a model that runs on every
# third frame, while a model and a display together outvote a camera that is read to be emptied.
_VOTES = {Role.CAPTURE: 3.0, Role.DISPLAY: 2.0, Role.HANDOFF: 1.5, Role.MODEL: 1.0, Role.SLEEP: 1.0}
_FIRST_MODELS_VOTE = 1.9  # A later model may run once for each object that the first has found.
_ALIKE_SHARE = 0.1
_SHOWS_FRAMES = ([Role.MODEL], [Role.CAPTURE, Role.DISPLAY])


def choose_anchor(spans: Sequence[Span]) -> Optional[Site]:
    """Of the loop that lasted longest: a warm-up is a loop too."""
    ends: Dict[Site, List[float]] = {}
    for span in spans:
        ends.setdefault(span.site, []).append(span.end)
    ends = {
        s: times for s, times in ends.items() if len(times) >= _FEWEST_CALLS and s.role in _VOTES
    }
    kinds = ([site for site in ends if site.role in roles] for roles in (*_SHOWS_FRAMES, _VOTES))
    leaders = next(filter(None, kinds), None)
    if not leaders:
        return None
    longest = max((ends[site] for site in leaders), key=lambda times: times[-1] - times[0])
    first, last = longest[0], longest[-1]
    counts = {
        site: sum(first <= end <= last for end in times)
        for site, times in ends.items()
        if min(last, times[-1]) - max(first, times[0]) >= 0.45 * (last - first)
    }
    votes = {site: _VOTES[site.role] for site in counts}
    for site in [site for site in counts if site.role is Role.MODEL][:1]:
        votes[site] = _FIRST_MODELS_VOTE
    display = [site for site in counts if site.role is Role.DISPLAY]

    def support(site: Site) -> float:
        slack = max(1, counts[site] * _ALIKE_SHARE)
        alike = [other for other in counts if abs(counts[other] - counts[site]) <= slack]
        others = {other.role: votes[other] for other in reversed(alike)}
        is_weak = site in display and len(others) == 1  # Alone, it may show every tenth frame.
        return sum(others.values()) - 0.5 * is_weak

    return max(counts, key=lambda site: (support(site), votes[site]))


def shows_frames(site: Site) -> bool:
    return any(site.role in roles for roles in _SHOWS_FRAMES)
