"""Writes the list of common words, by which the vetting of a pack knows a generic pattern."""

import textwrap
from collections import Counter, defaultdict

from benchmarks.harness import debian_package
from sitegauge.scanning.pack_vetting.rarity import COMMON_WORDS, words_in

ENGLISH_IN, ANY_IN = 10, 40
"""In how many packages an English word, and any other, must be to count as common."""
HEADING = f"""\
# Written by `python -m benchmarks.pack_body --write`. These are the English words that at least {ENGLISH_IN}
# packages of that benchmark's body hold, and the other words that at least {ANY_IN} do.
"""


def write_common_words(files):
    by_package = defaultdict(set)
    for file in files:
        by_package[file.package].update(words_in(file.text[:300_000]))
    packages = Counter(word for words in by_package.values() for word in words)
    english = set((debian_package("wamerican") / "usr/share/dict/american-english").read_text().split())
    common = [
        word
        for word, count in sorted(packages.items())
        if len(word) > 2 and word.isascii() and word.isalpha() and count >= (ENGLISH_IN if word in english else ANY_IN)
    ]
    COMMON_WORDS.write_text(HEADING + textwrap.fill(" ".join(common), 120) + "\n")
