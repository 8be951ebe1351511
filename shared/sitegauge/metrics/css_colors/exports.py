"""Writes the palette as files for design tools."""

import json
import re
from collections.abc import Iterator, Sequence

from sitegauge.metrics.css_colors.value import CssColor, CssColors, by_use
from sitegauge.model.text import counted
from sitegauge.page.color.color import Color

# A token's name may not start with `$`, or hold `.`, `{` or `}`.
_NOT_IN_A_NAME = re.compile(r"[^\w-]+")
_BAR_WIDTH, _BAR_HEIGHT, _HEADING_HEIGHT = 1200, 120, 36


def design_tokens(value: CssColors) -> str:
    """Writes the palette in the format of the Design Tokens Community Group, 2025.10."""
    # Where themes give one custom property several colours, one that is in use gets its name, or else the most used.
    names: dict[str, str] = {}
    taken: set[str] = set()
    for color in sorted(value["colors"], key=lambda color: (not color.get("in_use"), -color["count"])):
        own = [_NOT_IN_A_NAME.sub("-", name).strip("-") for name in color["custom_properties"]]
        name = next((name for name in own if name and name not in taken), None)
        name = name or f"{own[0] if any(own[:1]) else color['family']}-{color['hex'][1:]}"
        while name in taken:
            name += "_"
        names[color["hex"]] = name
        taken.add(name)
    tokens = {names[color["hex"]]: _token(color) for color in value["colors"]}
    return json.dumps({"color": {"$type": "color", **tokens}}, indent=2) + "\n"


def _token(color: CssColor) -> dict[str, object]:
    srgb = Color.from_hex(color["hex"][1:])
    use = {"in_use": color["in_use"]} if "in_use" in color else {}
    return {
        "$value": {
            "colorSpace": "srgb",
            "components": [round(channel, 4) for channel in srgb.vector("srgb")],
            "alpha": round(srgb.alpha or 0, 4),
            "hex": color["hex"][:7],
        },
        "$description": _described(color) + (", clipped to sRGB" if color["outside_srgb"] else ""),
        "$extensions": {"sitegauge": {"count": color["count"], "custom_properties": color["custom_properties"], **use}},
    }


def _described(color: CssColor) -> str:
    if "in_use" not in color:
        return counted(color["count"], "use")
    return f"{'In use' if color['in_use'] else 'Only declared'}, {counted(color['count'], 'place')} in the CSS"


def svg_bar(value: CssColors) -> str:
    """Draws the palette as a bar, or as two with headings if it is known which colours are in use."""
    has_headings = any("in_use" in color for color in value["colors"])
    lines, bottom = [], 0
    for heading, colors in by_use(value).items():
        if has_headings:
            bottom += _HEADING_HEIGHT
            text = f"{heading}: {counted(len(colors), 'colour')}"
            lines.append(f'<text x="8" y="{bottom - 11}" font-family="sans-serif" font-size="16">{text}</text>')
        lines += _stripes(colors, bottom)
        bottom += _BAR_HEIGHT
    height = bottom or _BAR_HEIGHT
    opening = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_BAR_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_BAR_WIDTH} {height}" shape-rendering="crispEdges" role="img">',
        f"<title>{counted(len(value['colors']), 'colour')}</title>",
        f'<path d="M0 0H{_BAR_WIDTH}V{height}H0z" fill="white"/>',
    ]
    return "\n".join([*opening, *lines, "</svg>\n"])


def _stripes(colors: Sequence[CssColor], top: int) -> Iterator[str]:
    """Draws a stripe for each colour. Its area grows with the square root of its count, so that rare ones show."""
    weights = [color["count"] ** 0.5 for color in colors]
    scale = _BAR_WIDTH / sum(weights)
    left = 0.0
    for color, weight in zip(colors, weights, strict=True):
        hex_color = color["hex"]
        # Many editors do not read eight digits.
        opacity = f' fill-opacity="{int(hex_color[7:], 16) / 255:.3f}"' if hex_color[7:] else ""
        yield (
            f'<rect x="{left:.3f}" y="{top}" width="{weight * scale:.3f}" height="{_BAR_HEIGHT}" '
            f'fill="{hex_color[:7]}"{opacity}><title>{hex_color}: {_described(color)}</title></rect>'
        )
        left += weight * scale
