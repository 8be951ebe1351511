import json
from pathlib import Path

import pytest

from tests.pictures import opened, quarters, saved
from tests.test_docs import blocks

PNG = saved(quarters())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my.photos").mkdir()
    Path("my.photos/in.png").write_bytes(PNG)


def test_a_file_standard_input_and_a_named_host(cli, serve):
    for source in ("my.photos/in.png", "-", serve({"/": PNG}).url()):
        result = cli("image", source, "-o", "out.webp", "--crop", "0,0,40,40", "--width", 20, input=PNG)
        assert result.stdout.startswith("out.webp: 20 × 20, ")
        assert opened(Path("out.webp").read_bytes()).size == (20, 20)
        Path("out.webp").unlink()


def test_the_commands_in_the_manual(cli, serve):
    Path("photo.jpg").write_bytes(photo := saved(quarters().resize((1000, 500))))
    commands = blocks("docs/images.md", "sh")[0].replace("https://example.com/", serve({"/hero.png": photo}).url())
    printed = [cli(*line.split()[1:]).stdout for line in commands.splitlines() if line.startswith("sitegauge")]
    assert [text.partition(",")[0] for text in printed] == ["photo.webp: 800 × 400", "hero.webp: 400 × 400"]


def test_json(cli):
    facts = json.loads(cli("image", "my.photos/in.png", "-o", "out.webp", "--format", "json").stdout)
    assert (facts["bytes"], facts["source_bytes"]) == (Path("out.webp").stat().st_size, len(PNG))


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("missing.png -o out.webp", 2, "missing.png cannot be read"),
        ("my.photos/missing.png -o out.webp", 2, "cannot be read"),
        ("my.photos -o out.webp", 2, "Is a directory"),
        ("my.photos/in.png -o my.photos/in.png", 2, "must end in .webp"),
        ("my.photos/in.png -o out.webp/out.webp", 2, "cannot be written"),
        ("my.photos/in.png -o out.webp --height -1", 2, "height must be from 1"),
        ("- -o out.webp", 1, "PNG image is truncated or damaged (broken_image)"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(words, status, cause, cli):
    Path("out.webp").write_bytes(b"earlier")
    result = cli("image", *words.split(), input=PNG[:60])
    assert (result.exit_code, cause in result.stderr) == (status, True)
    assert {path.read_bytes() for path in Path().rglob("*") if path.is_file()} == {b"earlier", PNG}
