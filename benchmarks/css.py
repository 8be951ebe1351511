"""The CSS metrics beside Project Wallace: python -m benchmarks.css [totals] [warm] [further] [process] [scale]"""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import SITEGAUGE, npm_packages, print_table, run_process, seconds, side_by_side
from sitegauge.metrics import css, css_colors
from sitegauge.model.garbage_collector import collect_garbage_rarely
from tests.builders import page
from tests.sites.server import Site

PEER = "@projectwallace/css-analyzer@9.9.3"
SCRIPT = str(Path(__file__).with_name("css_wallace.mjs"))
SHEETS = {
    "normalize.css@8.0.1": "normalize.css",
    "open-props@1.7.23": "open-props.min.css",
    "@picocss/pico@2.1.1": "css/pico.min.css",
    "animate.css@4.1.1": "animate.css",
    "tachyons@4.12.0": "css/tachyons.css",
    "@fortawesome/fontawesome-free@7.3.1": "css/all.css",
    "foundation-sites@6.9.0": "dist/css/foundation.css",
    "bootstrap@5.3.9": "dist/css/bootstrap.min.css",
    "@mantine/core@9.9.1": "styles.css",
    "uikit@3.25.29": "dist/css/uikit.css",
    "semantic-ui-css@2.5.0": "semantic.css",
    "bulma@1.0.4": "css/bulma.css",
    "@radix-ui/themes@3.3.0": "styles.css",
    "@primer/css@22.3.2": "dist/primer.css",
    "daisyui@5.8.3": "daisyui.css",
    "tailwindcss@2.2.19": "dist/tailwind.css",
}
TOGETHER = ("bootstrap", "@fortawesome/fontawesome-free", "animate.css", "normalize.css")
# No profile of these guided the tuning, so they show whether its gains hold elsewhere.
FURTHER_SHEETS = {
    "materialize-css@1.0.0": "dist/css/materialize.css",
    "@tabler/core@1.7.4": "dist/css/tabler.min.css",
    "govuk-frontend@6.6.0": "dist/govuk/govuk-frontend.min.css",
    "vuetify@4.4.0": "dist/vuetify.css",
    "@blueprintjs/core@6.20.0": "lib/css/blueprint.css",
    "@carbon/styles@1.121.0": "css/styles.min.css",
    "@uswds/uswds@3.14.0": "dist/css/uswds.min.css",
    "@patternfly/patternfly@6.7.0": "patternfly.min.css",
}


def install():
    folder = npm_packages("css", PEER, *SHEETS)
    pages = one_page_each(folder, SHEETS)
    pages["four sheets on one page"] = [pages[name][0] for name in TOGETHER]
    return folder, pages


def one_page_each(folder, sheets):
    names = {package.rpartition("@")[0]: file for package, file in sheets.items()}
    return {name: [folder / "node_modules" / name / file] for name, file in names.items()}


@contextmanager
def warm_wallace(folder):
    with subprocess.Popen(
        ["node", SCRIPT], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as node:

        def analyze(files):
            print(json.dumps(list(map(str, files))), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield analyze


def page_of(files):
    return page(css=[file.read_text() for file in files])


def totals(folder, pages):
    rows = []
    with warm_wallace(folder) as analyze:
        for name, files in pages.items():
            ours, theirs = page_of(files), analyze(files)
            value, colors = css.measure(ours), css_colors.measure(ours)
            counts = [value[part]["total"] for part in ("rules", "selectors", "declarations")]
            cells = [a if a == b else f"{a} (Wallace {b})" for a, b in zip(counts, theirs["totals"], strict=True)]
            with_var = sum("var(" in color for color in theirs["colors"])
            rows.append(
                [name, *cells, colors["unique"], colors["unresolved"]["unique"], len(theirs["colors"]), with_var]
            )
    print_table(
        ["Sheet", "Rules", "Selectors", "Declarations", "Colours", "Unresolved", "Wallace's colours", "With `var()`"],
        *rows,
    )


def measuring(files, *metrics):
    fresh = page_of(files)
    return seconds(lambda: [metric.measure(fresh) for metric in metrics])


def warm(folder, pages, title="Warm"):
    with warm_wallace(folder) as analyze:
        for files in [*pages.values()] * 2:  # for Node's compiler
            analyze(files)
        times = {
            name: side_by_side(
                {
                    "Wallace": lambda files=files: analyze(files)["seconds"],
                    "`css`": lambda files=files: measuring(files, css),
                    "With `css-colors`": lambda files=files: measuring(files, css, css_colors),
                }
            )
            for name, files in pages.items()
        }
    print_times(title, times, pages)


def further(folder, _):
    pages = one_page_each(npm_packages("css-further", *FURTHER_SHEETS), FURTHER_SHEETS)
    warm(folder, dict(sorted(pages.items(), key=lambda pair: pair[1][0].stat().st_size)), "Warm, further sheets")


def process(folder, pages):
    times = {}
    for name, files in pages.items():
        with served([file.read_bytes() for file in files]) as site:
            times[name] = side_by_side(
                {
                    "Wallace": lambda: succeeded(run_process("node", SCRIPT, site.url(), cwd=folder)).wall,
                    "`css`": lambda: scan(site, "css").wall,
                }
            )
    print_times("Whole process", times, pages)


def scale(folder, pages):
    tailwind = pages["tailwindcss"][0].with_name("tailwind.min.css").read_text()
    # Each copy has class names and lengths of its own, or it would be nothing but repeats.
    copies = [re.sub(r"\.(?=[a-z])", f".c{copy}-", tailwind).replace("rem", f"{copy}rem") for copy in range(10)]
    distinct = [f".c{n} a:hover{{color:#{n * 17:06x};margin:{n}px 0}}\n" for n in range(600_000)]
    sheets = {"Tailwind": copies[:1], "Tailwind, ten variants": copies}
    sheets |= {"60,000 rules, nothing repeated": distinct[-60_000:], "600,000 rules, nothing repeated": distinct}
    rows = []
    for name, parts in sheets.items():
        text = "".join(parts)
        with served([text.encode()]) as site:
            ours = scan(site, "css,css-colors")
            theirs = succeeded(run_process("node", SCRIPT, site.url(), cwd=folder))
        rows.append([name, round(len(text) / 1e6), ours.wall, round(ours.peak_mb), theirs.wall, round(theirs.peak_mb)])
    print_table(["Sheet", "MB", "sitegauge s", "Peak MB", "Wallace s", "Peak MB"], *rows)


def served(sheets):
    routes = {f"/{number}.css": sheet for number, sheet in enumerate(sheets)}
    return Site({"/": "<!doctype html>" + "".join(f'<link rel=stylesheet href="{path}">' for path in routes), **routes})


def scan(site, metrics):
    return succeeded(run_process(SITEGAUGE, "scan", site.url(), "-m", metrics, "--no-browser", "--format", "json"))


def succeeded(run):
    assert run.status == 0, run.output[:500]
    return run


def print_times(title, times, pages):
    """Milliseconds, each with how many times as fast as Wallace that is."""
    rows = [(name, sum(file.stat().st_size for file in pages[name]), *each.values()) for name, each in times.items()]
    rows.append(("all", *map(sum, list(zip(*rows, strict=True))[1:])))
    print_table(
        [title, "kB", *next(iter(times.values()))],
        *(
            [
                name,
                size // 1000,
                f"{theirs * 1000:.1f}",
                *(f"{each * 1000:.1f} ({theirs / each:.1f}×)" for each in ours),
            ]
            for name, size, theirs, *ours in rows
        ),
    )


if __name__ == "__main__":
    collect_garbage_rarely()  # as the command and the handlers do
    parts = {part.__name__: part for part in (totals, warm, further, process, scale)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted](*install())
