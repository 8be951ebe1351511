"""Writes the palette as files for design tools."""

import json
import re

from sitegauge.metrics.css_colors.value import CssColor, CssColors
from sitegauge.model.text import counted
from sitegauge.page.color.color import Color

# A token's name may not start with `$`, or hold `.`, `{` or `}`.
_NOT_IN_A_NAME = re.compile(r"[^\w-]+")
_BAR_WIDTH, _BAR_HEIGHT = 1200, 120


def design_tokens(value: CssColors) -> str:
    """Writes the palette in the format of the Design Tokens Community Group, 2025.10."""
    # Where themes give one custom property several colours, the most used of them gets its name.
    names: dict[str, str] = {}
    taken: set[str] = set()
    for color in sorted(value["colors"], key=lambda color: -color["count"]):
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
    return {
        "$value": {
            "colorSpace": "srgb",
            "components": [round(channel, 4) for channel in srgb.vector("srgb")],
            "alpha": round(srgb.alpha or 0, 4),
            "hex": color["hex"][:7],
        },
        "$description": counted(color["count"], "use") + (", clipped to sRGB" if color["outside_srgb"] else ""),
        "$extensions": {"sitegauge": {"count": color["count"], "custom_properties": color["custom_properties"]}},
    }


def svg_bar(value: CssColors) -> str:
    """Draws a stripe for each colour. Its area grows with the square root of its count, so that rare ones show."""
    colors = value["colors"]
    weights = [color["count"] ** 0.5 for color in colors]
    scale = _BAR_WIDTH / (sum(weights) or 1)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_BAR_WIDTH}" height="{_BAR_HEIGHT}" '
        f'viewBox="0 0 {_BAR_WIDTH} {_BAR_HEIGHT}" shape-rendering="crispEdges" role="img">',
        f"<title>{counted(len(colors), 'colour')}</title>",
        f'<path d="M0 0H{_BAR_WIDTH}V{_BAR_HEIGHT}H0z" fill="white"/>',
    ]
    left = 0.0
    for color, weight in zip(colors, weights, strict=True):
        hex_color = color["hex"]
        # Many editors do not read eight digits.
        opacity = f' fill-opacity="{int(hex_color[7:], 16) / 255:.3f}"' if hex_color[7:] else ""
        lines.append(
            f'<rect x="{left:.3f}" width="{weight * scale:.3f}" height="{_BAR_HEIGHT}" fill="{hex_color[:7]}"{opacity}>'
            f"<title>{hex_color}: {counted(color['count'], 'use')}</title></rect>"
        )
        left += weight * scale
    return "\n".join([*lines, "</svg>\n"])
