"""Does the arithmetic of `color-mix()`."""

from sitegauge.page.color.color import HUE_INDEX, Color

HUE_METHODS = ("shorter", "longer", "increasing", "decreasing")


def mix(parts: list[tuple[Color, float | None]], space: str, hue_method: str) -> Color:
    """Mixes colours, each of which comes with its percentage if it has one."""
    given = sum(percentage or 0 for _, percentage in parts)
    without = sum(percentage is None for _, percentage in parts)
    weights = [max(0, 100 - given) / without if percentage is None else percentage for _, percentage in parts]

    mixed, weight = parts[0][0].converted(space), weights[0]
    for (color, _), added in zip(parts[1:], weights[1:], strict=True):
        weight += added
        mixed = _between(mixed, color.converted(space), added / weight if weight else 0.5, hue_method)
    if weight >= 100:
        return mixed
    return mixed._replace(alpha=mixed.alpha and mixed.alpha * weight / 100)


def _between(start: Color, end: Color, progress: float, hue_method: str) -> Color:
    alphas = _both(start.alpha, end.alpha)
    start_alpha, end_alpha = alphas or (1.0, 1.0)
    alpha = start_alpha + (end_alpha - start_alpha) * progress
    # Channels are premultiplied, so the more opaque colour pulls harder. A hue is not.
    pull = end_alpha * progress / alpha if alpha else progress
    channels: list[float | None] = []
    for index, pair in enumerate(map(_both, start.channels, end.channels)):
        if pair is None:
            channels.append(None)
        elif index == HUE_INDEX.get(start.space):
            channels.append((pair[0] + _turn(pair[1] % 360 - pair[0] % 360, hue_method) * progress) % 360)
        else:
            channels.append(pair[0] + (pair[1] - pair[0]) * pull)
    return Color(start.space, tuple(channels), alpha if alphas else None)


def _both(one: float | None, other: float | None) -> tuple[float, float] | None:
    """Pairs the channels of two colours. A missing channel takes the other colour's value."""
    if one is None:
        return None if other is None else (other, other)
    return one, one if other is None else other


def _turn(degrees: float, method: str) -> float:
    """Returns how far the hue travels, given the plain difference between the two."""
    if method == "increasing":
        return degrees % 360
    if method == "decreasing":
        return -(-degrees % 360)
    goes_round = abs(degrees) > 180 if method == "shorter" else abs(degrees) < 180
    if not goes_round:
        return degrees
    return degrees - 360 if degrees > 0 else degrees + 360
