"""One load of a page while it is put together. Noise and real changes are functions that edit it."""

import io
import random
import re
from functools import cache

from PIL import Image

from benchmarks.findings.front import script
from tests.sites.server import Reply

ADVERTISERS = [f"advertiser-{letter}.test" for letter in "abcdefghijklmnopqrstuvwxy"]
THIRD_PARTIES = [*ADVERTISERS, "exchange.test", "widgets.test", "assets.test"]


class Page:
    def __init__(self, host, markup, day, date, turn, seed):
        self.host, self.markup, self.day, self.date = host, markup, day, date
        self.turn = turn
        """How many loads of the site came before this one, on all days."""
        self.each_load = random.Random(f"{seed} {host} {day} {turn}")
        self._seed = seed
        self.headers = {
            "Server": "nginx/1.22.1",
            "Strict-Transport-Security": "max-age=31536000",
            "X-Content-Type-Options": "nosniff",
            "X-Frame-Options": "DENY",
            "Referrer-Policy": "same-origin",
        }
        self.files = {}
        """The reply for each URL, beside the files of the original."""

    def on_day(self, purpose, days_ago=0):
        """Returns random numbers that are the same for all loads of a day."""
        return random.Random(f"{self._seed} {self.host} {purpose} {self.day - days_ago}")

    def replace(self, pattern, text, count=1):
        self.markup, found = re.subn(pattern, lambda _: text, self.markup, count=count, flags=re.S | re.I)
        assert found, f"{self.host} lacks {pattern}"

    def set_title(self, text):
        self.replace("<title>.*?</title>", f"<title>{text}</title>")

    def add_to_head(self, markup):
        self.replace("</head>", f"{markup}</head>")

    def add_to_top(self, markup):
        self.replace("<body[^>]*>", re.search("<body[^>]*>", self.markup)[0] + markup)

    def add_to_end(self, markup):
        self.replace("</body>", f"{markup}</body>")

    def serve(self, address, reply):
        """Takes a path of the site's own or a whole URL, and returns it."""
        self.files[f"https://{self.host}{address}" if address.startswith("/") else address] = reply
        return address

    def add_script(self, address, kilobytes, code=""):
        self.add_to_end(f'<script src="{self.serve(address, script(padded(code, kilobytes)))}"></script>')

    def image(self, address, kilobytes, colour="gray", width=300, height=100):
        """Serves an image, and returns its element."""
        self.serve(address, picture(kilobytes, colour))
        return f'<img src="{address}" width="{width}" height="{height}" alt="" style="display:block;height:{height}px">'


def padded(code, kilobytes):
    return f"{code}\n/*{'.' * round(kilobytes * 1000 - len(code))}*/"


def picture(kilobytes, colour):
    """Decoders ignore what follows the end of a PNG, so it can have any weight."""
    return Reply(_drawn(colour).ljust(round(kilobytes * 1000), b"\0"), type="image/png")


@cache
def _drawn(colour):
    """A gradient with a colour cast, which stands for a photograph."""
    shades = Image.radial_gradient("L").resize((64, 32)).convert("RGB")
    Image.blend(Image.new("RGB", shades.size, colour), shades, 0.25).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
