"""Lists the colours of a page's CSS, with one entry for each however it is written."""

from collections.abc import Iterator
from operator import itemgetter

from sitegauge.metrics.css_colors.exports import design_tokens, svg_bar
from sitegauge.metrics.css_colors.value import CssColor, CssColors, by_use
from sitegauge.metrics.metric import Export, Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.shapes import Distribution, Fact, KeyNumber, Listing, Palette, Shape
from sitegauge.model.watched import Members, Watched
from sitegauge.page.color.palette import FAMILY_ORDER, near_duplicates, palette_key
from sitegauge.page.css.applied import colors_in_use
from sitegauge.page.css.colors import Colors, find_colors
from sitegauge.page.css.styles import read_styles, style_inputs
from sitegauge.page.css.tallies import are_readable, most_frequent, tally
from sitegauge.page.page import Page

MAX_COLORS = 5000
_TOP_USES = 20
_TIMES = itemgetter(0)


def measure(page: Page) -> CssColors:
    found = find_colors(page.view(read_styles).site)
    counts = {hex_color: sum(map(_TIMES, uses)) for hex_color, uses in found.uses.items()}
    most_used = sorted(counts, key=counts.__getitem__, reverse=True)[:MAX_COLORS]
    colors = [
        _entry(hex_color, counts[hex_color], FAMILY_ORDER[family], found)
        for family, _, _, hex_color in sorted(map(palette_key, most_used))
    ]
    if page.capture.source == "rendered" and (in_use := colors_in_use(page.view(read_styles))) is not None:
        for color in colors:
            color["in_use"] = color["hex"] in in_use
    return {
        "colors": colors,
        "total": sum(counts.values()),
        "unique": len(counts),
        "near_duplicates": near_duplicates(most_used),
        "keywords": most_frequent(found.keywords),
        "unresolved": tally(found.unresolved),
        "invalid": tally(found.invalid),
    }


def _entry(hex_color: str, count: int, family: str, found: Colors) -> CssColor:
    spellings: dict[str, int] = {}
    properties: dict[str, int] = {}
    names: dict[str, int] = {}
    for times, spelling, used_in, named_by in found.uses[hex_color]:
        spellings[spelling] = spellings.get(spelling, 0) + times
        properties[used_in] = properties.get(used_in, 0) + times
        if named_by:
            names[named_by] = names.get(named_by, 0) + times
    # Most colours of a large palette are used once, under a plain name, and leave nothing to sort or to shorten.
    if len(found.uses[hex_color]) > 1 or not are_readable([*spellings, *properties]):
        spellings, properties, names = [most_frequent(each, _TOP_USES) for each in (spellings, properties, names)]
    return {
        "hex": hex_color,
        "count": count,
        "family": family,
        "outside_srgb": hex_color in found.outside_srgb,
        "spellings": spellings,
        "properties": properties,
        "custom_properties": list(names),
    }


def summarize(value: CssColors) -> Summary:
    most_used = sorted(value["colors"], key=lambda color: -color["count"])
    return {
        "colors": value["unique"],
        "near_duplicates": len(value["near_duplicates"]),
        "unresolved": value["unresolved"]["total"],
        "most_used": [color["hex"] for color in most_used[:12]],
    }


def show(value: CssColors) -> list[Shape]:
    asides = {
        "Outside sRGB": sum(color["outside_srgb"] for color in value["colors"]),
        "Unresolved uses": value["unresolved"]["total"],
        "Invalid uses": value["invalid"]["total"],
    }
    look_alikes = [(first, " ".join(others)) for first, *others in value["near_duplicates"]]
    return [
        Fact("Colours", value["unique"]),
        Fact("Uses", value["total"]),
        *(Fact(label, count) for label, count in asides.items() if count),
        *(
            Palette(label, {color["hex"]: color["count"] for color in colors})
            for label, colors in by_use(value).items()
        ),
        Listing("Near-duplicates", ("Most used", "Look the same"), look_alikes),
        Distribution("Keywords", value["keywords"]),
    ]


def watch(value: CssColors) -> Iterator[Watched]:
    """Watches the colours, most used first. Rare ones come and go, so they do not count."""
    least = min(3, value["total"] / 100)
    most_used = sorted(value["colors"], key=lambda color: -color["count"])
    rare = [color["hex"] for color in most_used if color["count"] < least]
    yield Members("Palette", [color["hex"] for color in most_used if color["count"] >= least], faint=rare)


METRIC = Metric(
    name="css-colors",
    title="CSS colours",
    position=40,
    version=3,
    needs=Need.DOCUMENT | Need.STYLES | Need.STYLE_USAGE,
    measure=measure,
    depends_on=lambda page: style_inputs(page, with_addresses=False),
    summarize=summarize,
    show=show,
    key_numbers=[KeyNumber("colors", "CSS colours", "colors", position=100, in_ranks_table=False)],
    watch=watch,
    exports={
        "tokens": Export("application/design-tokens+json", design_tokens),
        "svg": Export("image/svg+xml", svg_bar),
    },
    prefers_served=True,
)
