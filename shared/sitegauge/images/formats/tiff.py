"""Reads a TIFF file's tags."""

from io import BytesIO

from PIL import TiffImagePlugin

from sitegauge.images.formats.source import Source, unsupported
from sitegauge.images.formats.tags import Directory

# These describe the pixels, say where they are, or hold the orientation or the profile.
_NEEDED_TAGS = {256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279, 284, 292, 293, 317, 320, 322, 323, 324, 325}
_NEEDED_TAGS |= {332, 338, 339, 347, *range(512, 522), 529, 530, 531, 532, 34675}
_COLOR_MODELS = {0: "grey", 1: "grey", 2: "RGB", 3: "palette", 5: "CMYK", 6: "YCbCr", 8: "Lab", 9: "Lab", 10: "Lab"}
_COLOR_MODELS |= {32803: "camera raw", 32844: "LogL", 32845: "LogLuv", 34892: "camera raw"}
_SAMPLE_FORMATS = {2: "signed ", 3: "floating-point "}


def read(content: bytes) -> Source:
    directory = Directory(content)
    value_count = sum(count for tag, (_, count, _) in directory.entries.items() if tag in _NEEDED_TAGS)
    if not directory.is_whole or value_count > len(content):
        raise EOFError
    content = directory.file_with_only(_NEEDED_TAGS)
    _refuse_unknown_kind(content)
    return Source("TIFF", content)


def _refuse_unknown_kind(content: bytes) -> None:
    # Made in two steps, so that the tags can still be read when Pillow has refused the image.
    image = TiffImagePlugin.TiffImageFile.__new__(TiffImagePlugin.TiffImageFile)
    try:
        TiffImagePlugin.TiffImageFile.__init__(image, BytesIO(content))
    except SyntaxError as error:
        tags = getattr(image, "tag_v2", {})
        if not isinstance(error.__cause__, KeyError) or not tags:  # a KeyError means that Pillow's tables lack the kind
            raise
        if (compression := tags.get(TiffImagePlugin.COMPRESSION, 1)) not in TiffImagePlugin.COMPRESSION_INFO:
            raise unsupported("TIFF", f"compression number {compression:d}") from None
        bits = tags.get(TiffImagePlugin.BITSPERSAMPLE, (1,))[0]
        samples = _SAMPLE_FORMATS.get(tags.get(TiffImagePlugin.SAMPLEFORMAT, (1,))[0], "")
        model = _COLOR_MODELS.get(tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION, 0), "unusual")
        extra = " with extra channels" if tags.get(TiffImagePlugin.EXTRASAMPLES) else ""
        raise unsupported("TIFF", f"{bits:d}-bit {samples}{model} pixels{extra}") from None
