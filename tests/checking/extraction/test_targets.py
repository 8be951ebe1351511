import random

from sitegauge.checking.extraction.targets import Targets


def test_what_other_pages_referred_to_never_changes_a_target():
    chance = random.Random(1)
    origins = ["http://a.test", "https://a.test", "http://b.test:81", "http://me@b.test", "file://", "data:text"]
    folders = ["/", "/a/", "/b/", "/a/b/", "/a/c/", "/b/b/", "//", "/a//"]
    pieces = ["../", "..", "/", "./", "a", "b/", "#x", "#/x", "?q", "http://", "https://", "http:", "\\", " ", "é"]
    remembering = Targets(str)
    for _ in range(2000):
        base = chance.choice(origins) + chance.choice(folders) + chance.choice(["", "page", "page?from=/a/"])
        references = ["".join(chance.choices(pieces, k=chance.randint(1, 3))) for _ in range(5)]
        assert remembering.of(references, base) == Targets(str).of(references, base), (base, references)
