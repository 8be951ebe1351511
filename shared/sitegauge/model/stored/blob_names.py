"""Names the blobs that more than one part of the program reads or writes."""

SCREENSHOTS = "screenshots/"
THUMBNAILS = "thumbnails/"
LIGHTHOUSE_REPORTS = "lighthouse/"
CAPTURES = "captures/"
VALUES = "values/"


def screenshot_blob(content_hash: str) -> str:
    return f"{SCREENSHOTS}{content_hash}.png"


def thumbnail_blob(png_name: str) -> str:
    return f"{THUMBNAILS}{png_name.removeprefix(SCREENSHOTS)[: -len('.png')]}.webp"


def lighthouse_blob(content_hash: str) -> str:
    return f"{LIGHTHOUSE_REPORTS}{content_hash}.json.gz"
