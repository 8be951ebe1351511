"""Notes the paints and layout shifts inside a page's frames, which the page's own performance entries leave out."""

from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from sitegauge.model.gatherer import BrowserTab, Gatherer, ReadPart
from sitegauge.model.response import Response

MAX_FRAMES = 100
"""How many frames are looked at, outer ones first."""


class Frame(TypedDict):
    """Times are in milliseconds from the start of the page's navigation."""

    first_paint: float | None
    largest_paint: float | None
    largest_size: int
    shifts: list[list[float]]
    """The time and the score of each. A score is weighted by the share of the window that the frame covers."""


class FrameVitals(TypedDict):
    own_largest_size: int
    """The size of the largest paint outside all frames."""
    frames: list[Frame]


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return max(0.0, self.right - self.left) * max(0.0, self.bottom - self.top)

    def clipped_to(self, other: "_Box") -> "_Box":
        return _Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


async def _watch(tab: BrowserTab) -> ReadPart[FrameVitals]:
    import asyncio

    async def read(_: Response) -> FrameVitals | None:
        answer = await tab.attempt("Page.getFrameTree")
        if not answer or "childFrames" not in answer["frameTree"]:
            return None
        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        if not (page := await tab.evaluate_isolated(script)):
            return None
        window = _Box(0, 0, *page["window"])
        shown = await _shown_frames(tab, answer["frameTree"], window)
        answers = await asyncio.gather(*(tab.evaluate_isolated(script, frame) for frame in shown))
        frames = [
            _in_page_time(entries, entries["origin"] - page["origin"], box.area / window.area)
            for entries, box in zip(answers, shown.values(), strict=True)
            if entries
        ]
        return {"own_largest_size": page["largest_size"], "frames": frames}

    return read


async def _shown_frames(tab: BrowserTab, tree: dict[str, Any], window: _Box) -> dict[str, _Box]:
    """Returns the part of the window that each frame covers, by its id, for the frames that cover any."""
    import asyncio

    shown: dict[str, _Box] = {}
    level, room = [(child, window) for child in tree["childFrames"]], MAX_FRAMES
    while level := level[:room]:
        room -= len(level)
        boxes = await asyncio.gather(*(_box_of(tab, node["frame"]["id"]) for node, _ in level))
        clipped = [(node, box.clipped_to(outer)) for (node, outer), box in zip(level, boxes, strict=True)]
        shown |= {node["frame"]["id"]: box for node, box in clipped if box.area}
        level = [(child, box) for node, box in clipped if box.area for child in node.get("childFrames", ())]
    return shown


async def _box_of(tab: BrowserTab, frame: str) -> _Box:
    owner = await tab.attempt("DOM.getFrameOwner", frameId=frame)
    answer = owner and await tab.attempt("DOM.getBoxModel", backendNodeId=owner["backendNodeId"])
    corners = answer["model"]["content"] if answer else [0, 0]  # a frame that is not displayed has no box
    return _Box(min(corners[::2]), min(corners[1::2]), max(corners[::2]), max(corners[1::2]))


def _in_page_time(entries: dict[str, Any], delay: float, share: float) -> Frame:
    return {
        "first_paint": entries["first_paint"] and entries["first_paint"] + delay,
        "largest_paint": entries["largest_paint"] and entries["largest_paint"] + delay,
        "largest_size": entries["largest_size"],
        "shifts": [[time + delay, score * share] for time, score in entries["shifts"]],
    }


FRAME_VITALS = Gatherer(name="frame_vitals", rendered=_watch, is_optional=True)
