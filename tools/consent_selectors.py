"""Writes the selectors of consent banners anew, from a pinned release of DuckDuckGo's autoconsent. It needs npm.

To follow a new release, change VERSION, run `python -m tools.consent_selectors`, and read the difference.
"""

import json
import re
import shutil
from pathlib import Path

from benchmarks.harness import npm_packages

PACKAGE, VERSION = "@duckduckgo/autoconsent", "16.23.0"
TARGET = Path(__file__).parents[1] / "shared/sitegauge/capture/browser/consent"
HEADER = f"""! Selectors of consent banners, one on each line. tools/consent_selectors.py writes this file.
! They are the `prehideSelectors` of {PACKAGE} {VERSION}, by DuckDuckGo and its contributors:
! https://github.com/duckduckgo/autoconsent
! This Source Code Form is subject to the terms of the Mozilla Public License, v. 2.0. See selectors.LICENSE.
"""
SELECTORS_IN_CODE = re.compile(r"prehideSelectors(?: =|\(\): string\[\] {\s*return) \[(.*?)\];", re.S)
# Sites use these names for other dialogs too.
TOO_GENERAL = {".message-overlay", ".darken-layer.open", "tp-yt-iron-overlay-backdrop.opened", ".cmp-root"}


def selector_lists(package):
    """Yields the selectors of the rules that hold on any site. The largest products have rules in TypeScript."""
    for rule in json.loads((package / "rules/rules.json").read_text(encoding="utf-8"))["autoconsent"]:
        if not rule.get("runContext", {}).get("urlPattern") and not rule["name"].startswith("Test page"):
            yield from rule.get("prehideSelectors", ())
    for source in (package / "lib/cmps").glob("*.ts"):
        for array in SELECTORS_IN_CODE.findall(source.read_text(encoding="utf-8")):
            yield from (text for _, text in re.findall(r"""(['"`])(.*?)\1""", array))


def main():
    package = npm_packages("autoconsent", f"{PACKAGE}@{VERSION}") / "node_modules" / PACKAGE
    outside_brackets = re.compile(r",(?![^(\[]*[)\]])")
    selectors = {each.strip() for group in selector_lists(package) for each in outside_brackets.split(group)}
    kept = sorted(each for each in selectors - TOO_GENERAL if each and "${" not in each)
    (TARGET / "selectors.txt").write_text(HEADER + "".join(f"{each}\n" for each in kept), encoding="utf-8")
    shutil.copyfile(package / "LICENSE", TARGET / "selectors.LICENSE")
    print(f"Wrote {len(kept)} selectors")


if __name__ == "__main__":
    main()
