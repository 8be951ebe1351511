"""Writes the parts of image files that Pillow does not write."""

import re
import struct
import zlib

from PIL import Image, ImageCms

from tests.pictures import saved

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SWAPPED = SRGB.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
"""A profile in which red and blue have changed places."""

COLOURS = [(200, 60, 40), (40, 160, 90), (60, 80, 190), (128, 128, 128), (30, 30, 30), (235, 225, 200), (140, 120, 100)]
SIDE = 32


def patches(colours=COLOURS):
    """A row of squares, which are large enough for lossy formats to keep the colour of their middle."""
    image = Image.new("RGB", (len(colours), 1))
    image.putdata(colours)
    return image.resize((SIDE * len(colours), SIDE), Image.Resampling.NEAREST)


def chunk(name, data, checksum=None):
    return struct.pack(">I4s", len(data), name) + data + struct.pack(">I", checksum or zlib.crc32(name + data))


def png(*before, after=b"", image=None, **options):
    """A PNG with more chunks before and after its pixels."""
    content = saved(image or patches(), **options)
    return content[:33] + b"".join(before) + content[33:-12] + after + content[-12:]


def cicp(primaries, transfer, full_range=1):
    return chunk(b"cICP", bytes([primaries, transfer, 0, full_range]))


def fractions(name, *numbers):
    return chunk(name, b"".join(struct.pack(">I", round(number * 100_000)) for number in numbers))


def iccp(profile):
    return chunk(b"iCCP", b"profile\0\0" + zlib.compress(profile))


def segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def jpeg(*segments, **options):
    content = saved(patches(), "JPEG", quality=95, **options)
    return content[:2] + b"".join(segments) + content[2:]


def avif(primaries, transfer, image=None, **options):
    content = saved(image or patches(), "AVIF", quality=95, speed=10, **options)
    first, *rest = content.split(b"colrnclx")
    return b"colrnclx".join([first, *(struct.pack(">HH", primaries, transfer) + part[4:] for part in rest)])


def with_light_level(content, nits):
    """Writes the box for the brightest light over that for the depth of the pixels, which decoders do not need."""
    return re.sub(rb"\0\0\0\x10pixi.{8}", struct.pack(">I4sHH4x", 16, b"clli", nits, 0), content, flags=re.S)


def exif(orientation=1, camera=None):
    tags = Image.Exif()
    tags.update({0x0112: orientation, 0x8769: camera or {}})
    return tags.tobytes()


ADOBE_RGB_EXIF = exif(camera={0xA001: 0xFFFF, 0xA005: {1: "R03"}})


def with_tag(profile, name, data):
    """The profile with another tag in place of its first, which is only its description."""
    entry = struct.pack(">4sII", name, len(profile), len(data))
    return struct.pack(">I", len(profile) + len(data)) + profile[4:132] + entry + profile[144:] + data


def bmp(space, endpoints=(0,) * 9, gammas=(0,) * 3, profile=b""):
    """A BMP with the header of version 5, which can state a colour space."""
    plain = saved(patches(), "BMP")
    pixels = plain[54:]
    header = struct.pack("<I", 124) + plain[18:54] + bytes(16) + space[::-1]
    header += struct.pack("<12I", *(round(n * 2**30) for n in endpoints), *(round(n * 2**16) for n in gammas))
    header += struct.pack("<4I", 4, 124 + len(pixels), len(profile), 0)
    return b"BM" + struct.pack("<III", 138 + len(pixels + profile), 0, 138) + header + pixels + profile


def tiff(photometric, bits, pixel, sample_format=1, compression=1):
    """A TIFF of 8 by 8 equal pixels, of any kind."""
    pixels = pixel * 64
    tags = {256: 8, 257: 8, 258: bits, 259: compression, 262: photometric, 273: 8, 277: len(pixel) * 8 // bits}
    tags |= {278: 8, 279: len(pixels), 339: sample_format}
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<I", 8 + len(pixels)) + pixels + struct.pack("<H", len(tags)) + entries + bytes(4)


def bmp_around(compression, content):
    header = struct.pack("<IiiHHII16x", 40, *patches().size, 1, 0, compression, len(content))
    return b"BM" + struct.pack("<III", 54 + len(content), 0, 54) + header + content


def icon_around(content):
    return struct.pack("<3H4B2H2I", 0, 1, 1, *patches().size, 0, 0, 1, 32, len(content), 22) + content
