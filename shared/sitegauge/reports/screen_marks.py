"""Works out what the before and after marks: the parts of the first screen that look different."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sitegauge.history.changes import Feed
from sitegauge.history.comparison.memory import Memory
from sitegauge.history.comparison.stored_memory import read_memories
from sitegauge.history.values import read_value
from sitegauge.metrics.screenshot_colors import FIRST_SCREEN, METRIC, changed_area, describe_share
from sitegauge.model.text import counted
from sitegauge.page.screen_grid import Area
from sitegauge.reports.looks import Look
from sitegauge.store.protocol import Blobs, Store


class Marks(NamedTuple):
    sentence: str
    area: Area
    fill: str
    """An SVG path over the cells that differ, in units of one cell."""
    outline: str


def marks_between(blobs: Blobs, compared: Sequence[Look], varying: Collection[int] = ()) -> Marks | None:
    """Returns None unless there are two looks that can be compared, and a difference that a person could see."""
    if len(compared) != 2:
        return None
    before, after = (read_value(blobs, look.value_blob) for look in compared)
    area = changed_area(before, after, varying) if before and after else None
    if not area or not area.cells:
        return None
    places = {(cell % area.columns, cell // area.columns) for cell in area.cells}
    fill = "".join(f"M{x} {y}h1v1h-1z" for x, y in sorted(places))
    sentence = f"{describe_share(area.share)}, in {counted(len(area.regions()), 'region')}"
    return Marks(sentence, area, fill, "".join(_outer_edges(places)))


def varying_cells(store: Store, site: str, compared: Sequence[Look]) -> list[int]:
    """Returns the cells that were known to vary when the newer look came. The marks then agree with its change."""
    if len(compared) != 2:
        return []
    date = compared[1].first
    changes = Feed(store, site, METRIC.name, since=date, until=date)
    names = next((change.before for change in changes if change.subject == FIRST_SCREEN), None)
    if names is None:
        next_day = (datetime.fromisoformat(date) + timedelta(days=1)).date().isoformat()
        remembered = read_memories(store, site, [METRIC.name], next_day).earlier.get(METRIC.name)
        tracks = Memory.from_json(remembered.json).tracks if remembered else []
        names = tracks[0].levels.get(f"Cells {FIRST_SCREEN}", {}).get("noise", ()) if tracks else ()
    return [int(name) for name in names if name.isdecimal()]  # an earlier release listed colours here


def _outer_edges(places: set[tuple[int, int]]) -> Iterator[str]:
    for x, y in sorted(places):
        edges = {
            (x, y - 1): f"M{x} {y}h1",
            (x, y + 1): f"M{x} {y + 1}h1",
            (x - 1, y): f"M{x} {y}v1",
            (x + 1, y): f"M{x + 1} {y}v1",
        }
        yield from (edge for neighbour, edge in edges.items() if neighbour not in places)
