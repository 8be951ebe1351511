"""WebP conversion beside sharp with its defaults: time, bytes and fidelity, on images that others made."""

import math
import os
import statistics
import sys
import tempfile
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from PIL import Image, ImageChops, ImageStat

import sitegauge
from benchmarks.harness import (
    SITEGAUGE,
    debian_package,
    npm_packages,
    print_table,
    run_process,
    seconds,
    side_by_side,
)
from sitegauge.images.conversion import Conversion
from sitegauge.images.webp import to_webp
from tests.cloud import gateway_event, invoke
from tests.pictures import opened
from tests.sites.server import Site

ROUNDS = 3
PAGES = "index tutorial/index library/os library/turtle howto/logging whatsnew/3.11 glossary library/pathlib".split()


def image_sets(scratch):
    backgrounds = debian_package("mate-backgrounds") / "usr/share/backgrounds/mate"
    uikit = npm_packages("uikit", "uikit@3.6.22") / "node_modules/uikit/tests/images"
    with Site(folder=debian_package("python3.11-doc") / "usr/share/doc/python3.11/html") as docs:
        for number, page in enumerate(PAGES):
            report = sitegauge.scan(docs.url(f"/{page}.html"), "screenshot-colors")
            (scratch / f"{number}.png").write_bytes(report.screenshot)
    artwork = sorted(backgrounds.glob("*/*.png"))
    return {
        "JPEG photos": (sorted(backgrounds.glob("nature/*.jpg")), 800),
        "Screenshots": (sorted(scratch.glob("*.png")), 640),
        "Opaque PNG artwork": ([path for path in artwork if not Image.open(path).has_transparency_data], 800),
        "Translucent PNG artwork": ([path for path in artwork if Image.open(path).has_transparency_data], 800),
        "Animated GIF": ([uikit / "animated.gif"], 200),
    }


def sharp(folder, width, mode, files):
    environment = os.environ | {"NODE_PATH": str(npm_packages("sharp", "sharp@0.35.6") / "node_modules")}
    script = Path(__file__).with_name("images_sharp.cjs")
    run = run_process("node", script, folder, str(width or 0), mode, *files, env=environment)
    assert run.status == 0
    return run


def ours(contents, width):
    started, cpu = time.perf_counter(), time.process_time()
    results = [to_webp(content, Conversion(width)).content for content in contents]
    return time.perf_counter() - started, time.process_time() - cpu, results


def psnr(source, result):
    """Of the first frame on grey, against the source at the same size."""

    def on_grey(image):
        return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image).convert("RGB")

    made = opened(result).convert("RGBA")
    reference = opened(source).convert("RGBA").resize(made.size, Image.Resampling.LANCZOS)
    errors = ImageStat.Stat(ImageChops.difference(on_grey(reference), on_grey(made))).rms
    return 20 * math.log10(255 / max(0.1, math.sqrt(statistics.mean(error**2 for error in errors))))


def compare_warm(files, width, folder):
    contents = [path.read_bytes() for path in files]
    ours(contents[:1], width)
    rounds = [(sharp(folder, width, "warm", files).output.split(), ours(contents, width)) for _ in range(ROUNDS)]
    their_wall, their_cpu = (statistics.median(float(theirs[at]) for theirs, _ in rounds) for at in (0, 1))
    our_wall, our_cpu = (statistics.median(own[at] for _, own in rounds) for at in (0, 1))
    theirs, own = [(folder / f"{number}.webp").read_bytes() for number in range(len(files))], rounds[0][1][2]
    growth = sum(map(len, own)) / sum(map(len, theirs)) - 1
    fidelity = statistics.mean(map(psnr, contents, own)) - statistics.mean(map(psnr, contents, theirs))
    times = (round(1000 * wall / len(files)) for wall in (their_wall, our_wall))
    return *times, their_wall / our_wall, their_cpu / our_cpu, f"{growth:+.1%}", f"{fidelity:+.1f}"


def compare_interfaces(path, width, folder):
    def handler(url):
        with redirect_stdout(sys.stderr):
            answer = invoke("optimize_image.http", gateway_event("/api/v1/images/optimize", url=url, width=width))
        assert answer["statusCode"] == 200

    command = (SITEGAUGE, "image", path, "-o", folder / "out.webp", "--width", str(width))
    with Site({"/": path.read_bytes()}) as site:
        times = side_by_side(
            {
                "sharp": lambda: sharp(folder, width, "cold", [path]).wall,
                "command": lambda: run_process(*command).wall,
                "handler": partial(seconds, partial(handler, site.url())),
            }
        )
    sharp_ms, command_ms, handler_ms = (round(1000 * wall) for wall in times.values())
    return sharp_ms, command_ms, times["sharp"] / times["command"], handler_ms


if __name__ == "__main__":
    os.environ["SITEGAUGE_ALLOW"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sets = image_sets(folder)
        print_table(
            ("Images", "Width", "sharp, ms", "sitegauge, ms", "Ratio", "Ratio in CPU", "Bytes", "PSNR, dB"),
            *(
                (f"{name} ({len(files)})", width or "as is", *compare_warm(files, width, folder))
                for name, (files, smaller) in sets.items()
                for width in (None, smaller)
            ),
        )
        print_table(
            ("One image, resized", "sharp's process, ms", "`sitegauge image`, ms", "Ratio", "Warm handler, ms"),
            *((name, *compare_interfaces(files[0], width, folder)) for name, (files, width) in sets.items()),
        )
