"""Images for tests, made on the spot."""

import random
import struct
import zlib
from io import BytesIO

from PIL import Image

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def quarters(width=80, height=40):
    """Red and green above, blue and white below."""
    image = Image.new("RGB", (2, 2))
    image.putdata([RED, GREEN, BLUE, WHITE])
    return image.resize((width, height), Image.Resampling.NEAREST)


def noise(width, height, seed=1):
    return Image.frombytes("RGB", (width, height), random.Random(seed).randbytes(3 * width * height))


def saved(image, format_="PNG", **options):
    file = BytesIO()
    image.save(file, format_, **options)
    return file.getvalue()


def opened(content):
    return Image.open(BytesIO(content))


def png_claiming(width, height):
    """A few bytes whose header promises that many pixels."""
    content = saved(Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
