"""Says how a page's weight and its third parties are watched. Each byte belongs to one line."""

from collections.abc import Iterator, Mapping, Sequence

from sitegauge.metrics.resources.value import Weight
from sitegauge.metrics.resources.weight import KINDS, MAX_FILES
from sitegauge.model.shapes import format_amount
from sitegauge.model.watched import MAJOR, MINOR, NOTABLE, Figure, Members, Move, Tolerance, Watched, listed

# Code stays the same between releases. Pictures and data come and go with the day's content.
_CODE, _CONTENT = Tolerance(0.05, 10_000), Tolerance(0.25, 20_000)
_TOLERANCES = dict.fromkeys(KINDS, _CONTENT) | {
    **dict.fromkeys(("script", "stylesheet", "font"), _CODE),
    **dict.fromkeys(("inline_script", "inline_style"), Tolerance(0.15, 10_000)),
    "media": Tolerance(1.0, 500_000),  # how much of a video arrives depends on how long the load takes
}
_WHOLE = Tolerance(0.25, 10_000)
_THIRD_PARTY_CODE, _THIRD_PARTY_CONTENT = Tolerance(0.1, 20_000), Tolerance(0.25, 50_000)
_BROUGHT_IN = Tolerance(0.5, 100_000)
_BYTES_PER_POINT_OF_IMPORTANCE = 10_000


def watch_weight(weight: Weight) -> Iterator[Watched]:
    yield from _watch_own(weight)
    yield from _watch_third_parties(weight)


def _watch_own(weight: Weight) -> Iterator[Figure]:
    for kind, label in KINDS.items():
        detail = {"files": weight["largest_files"].get(kind, {}), "failed": weight["failed"].get(kind, 0)}
        size = weight["own"].get(kind, 0)
        yield Figure(
            label,
            size,
            "bytes",
            _TOLERANCES[kind],
            is_content=_TOLERANCES[kind] is _CONTENT,
            importance=_importance,
            tell=_tell_kind,
            detail=detail,
        )
    sizes = {kind: size for kind, size in weight["own"].items() if kind != "media"}
    total = sum(sizes.values())
    yield Figure("Page weight", total, "bytes", _WHOLE, importance=_importance, tell=_tell_the_rest, detail=sizes)


def _watch_third_parties(weight: Weight) -> Iterator[Watched]:
    embedded = weight["embedded"]
    scripts = {domain: sizes.get("script", 0) for domain, sizes in embedded.items()}
    others = {domain: sum(sizes.values()) - scripts[domain] for domain, sizes in embedded.items()}
    direct = [
        _by_domain("Third-party scripts", scripts, _THIRD_PARTY_CODE),
        _by_domain("Third-party images and data", others, _THIRD_PARTY_CONTENT),
    ]
    yield from direct
    causes = [figure.subject for figure in direct]
    # A domain that moves from one of the two lists to the other has neither come nor gone.
    brought_in = [domain for domain in weight["brought_in"] if domain not in embedded]
    totals = {domain: sum(sizes.values()) for domain, sizes in embedded.items()}
    yield Members(
        "Third parties",
        list(embedded),
        brought_in,
        importance=NOTABLE + 10,
        tell=_tell_third_parties,
        detail=totals,
        explained_by=causes,
    )
    brought_in_weight = _by_domain("Files that third parties bring in", weight["brought_in"], _BROUGHT_IN)
    yield brought_in_weight
    causes = [*causes, "Third parties", brought_in_weight.subject]
    yield Members(
        "Domains that third parties bring in", brought_in, list(embedded), importance=MINOR, explained_by=causes
    )


def _by_domain(subject: str, sizes: dict[str, int], tolerance: Tolerance) -> Figure:
    return Figure(
        subject,
        sum(sizes.values()),
        "bytes",
        tolerance,
        has_parts=True,
        importance=_importance,
        tell=_tell_domains,
        detail=sizes,
    )


def _importance(move: Move) -> int:
    """Ranks by bytes, so that 400 kB of scripts come before a tripled style sheet of 20 kB."""
    points = NOTABLE + int(abs(move.after - move.before)) // _BYTES_PER_POINT_OF_IMPORTANCE
    return min(points, MAJOR + 19)


def _step(move: Move) -> str:
    step = move.after - move.before
    return f"{move.subject} {'up' if step > 0 else 'down'} {_size(abs(step))}, to {_size(move.after)}"


def _size(amount: float) -> str:
    return format_amount(amount, "bytes")


def _tell_kind(move: Move) -> str | None:
    old, new = move.detail_before, move.detail_after
    if move.after < move.before and new["failed"] > old["failed"]:
        return None  # A file that failed to load is a finding, and no saving.
    lighter, heavier = (old["files"], new["files"]) if move.after > move.before else (new["files"], old["files"])
    # A file that is not among the largest may have been nearly as large as the last of them.
    unlisted = min(lighter.values()) if len(lighter) == MAX_FILES else 0
    name = _main_cause(heavier, dict.fromkeys(heavier, unlisted) | lighter, abs(move.after - move.before))
    return f"{_step(move)}, mostly {name}" if name else _step(move)


def _main_cause(heavier: Mapping[str, int], lighter: Mapping[str, int], step: float) -> str | None:
    """Returns the name that accounts for most of a step. One that accounts for far more than all was only renamed."""
    shares = {name: (size - lighter.get(name, 0)) / step for name, size in heavier.items()}
    name = max(shares, key=shares.__getitem__, default=None)
    return name if name and 0.5 < shares[name] < 1.5 else None


def _tell_the_rest(move: Move) -> str | None:
    """Tells of kinds that moved too little for a line of their own, if together they moved enough."""
    sizes = {kind: (move.detail_before.get(kind, 0), move.detail_after.get(kind, 0)) for kind in KINDS}
    steps = {kind: new - old for kind, (old, new) in sizes.items() if not _TOLERANCES[kind].is_exceeded(old, new)}
    rest = sum(steps.values())
    if rest * (move.after - move.before) <= 0 or not _WHOLE.is_exceeded(move.before, move.before + rest):
        return None
    largest = sorted((kind for kind in steps if steps[kind] / rest >= 0.1), key=lambda kind: -abs(steps[kind]))
    parts = listed([f"{_size(abs(steps[kind]))} in {_in_a_sentence(kind)}" for kind in largest])
    return f"{_step(move)}, {'with' if len(steps) == len(sizes) else 'of which'} {parts}"


def _in_a_sentence(kind: str) -> str:
    label = KINDS[kind]
    return label if label.isupper() else label[0].lower() + label[1:]


def _tell_third_parties(move: Move) -> str:
    """Gives the weight too, since the lines about weight say nothing when one domain takes the place of another."""
    step = sum(move.detail_after.get(each, 0) for each in move.after)
    step -= sum(move.detail_before.get(each, 0) for each in move.before)
    sentence = f"{move.subject} changed: {_turnover(move.after, move.before)}"
    is_slight = abs(step) < _THIRD_PARTY_CODE.amount
    return sentence if is_slight else f"{sentence}; {_size(abs(step))} {'more' if step > 0 else 'less'}"


def _turnover(came: Sequence[str], gone: Sequence[str]) -> str:
    return "; ".join(f"{listed(names)} {verb}" for names, verb in ((came, "added"), (gone, "removed")) if names)


def _tell_domains(move: Move) -> str | None:
    """The line names the domains that came and went, since it takes the place of the line about them."""
    old, new = move.detail_before, move.detail_after
    came, gone = [each for each in new if each not in old], [each for each in old if each not in new]
    step, stayed = move.after - move.before, [each for each in new if each in old]
    step_of_those_that_stayed = sum(new[each] - old[each] for each in stayed)
    # Where domains take turns, the line about the domains tells that. Among many turns, a few stay by mere chance.
    if came and gone and (step_of_those_that_stayed / step < 0.5 or len(stayed) <= 3 * len(came)):
        return None
    domain = _main_cause(*((new, old) if step > 0 else (old, new)), abs(step))
    sentence = f"{_step(move)}, mostly from {domain}" if domain in stayed else _step(move)
    return f"{sentence}: {_turnover(came, gone)}" if came or gone else sentence
