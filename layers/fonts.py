"""Adds Noto's fonts to the browser's layer, for the scripts that Chromium's own Open Sans lacks."""

import shutil
from pathlib import Path

from fontTools.ttLib import TTFont

from layers.steps import npm_package

# Fontsource's packages of Google's fonts, under the SIL Open Font License: the version, the subset and the SHA-256.
_FONTS = {
    "noto-color-emoji": ("5.3.2", "emoji", "1bd31f2fb1616c9da2892e385ff9a95a446cecbc045e1354e6b8a64389f77b96"),
    "noto-sans-arabic": ("5.3.0", "arabic", "e0a81ade67ce507c9b91546ca3d91332d184a8277fc683440b00896b430856bb"),
    "noto-sans-bengali": ("5.3.0", "bengali", "710bd3da800c7cacd1ee68c92b296ebc925d75e81cdb49a60ecf707d74c7e2b1"),
    "noto-sans-devanagari": ("5.3.0", "devanagari", "8d42be0e944481b61e68c7702037d4143e96bf48dbb72d19ea05d0cacc1323d5"),
    "noto-sans-hebrew": ("5.3.0", "hebrew", "16a70f001f739cbcdaecdf3b164bdee8bb84cb35a8569d6dd9ec82dfcd74c78c"),
    "noto-sans-jp": ("5.3.1", "japanese", "c49aebdeb73e95191af73119143cb00e6b5dd84f5bf1d03ebddacc8612fc55f9"),
    "noto-sans-kr": ("5.3.0", "korean", "36277539698ccda64b110855eaa890d2a4737e403d225da1cbe3c90123fff602"),
    "noto-sans-sc": ("5.3.1", "chinese-simplified", "fd4c218cad77f6f1e9915c45e5d2ede5b0c86dfa0658739684791f50956d1cae"),
    "noto-sans-tamil": ("5.3.0", "tamil", "5cc0572ac50413ae1083a8cc5fe939ed2a287887decb54e1ca7c06cc82dcb312"),
    "noto-sans-tc": (
        "5.3.0",
        "chinese-traditional",
        "90f236faabce7fac6e7ec8d9dc55339394243432cf106f8925f5780a4d95c4a8",
    ),
    "noto-sans-thai": ("5.3.0", "thai", "263b3705d8dd9e3a24d267b2a2832d2252c81737f7aa45eec2ae57f87e8ad7aa"),
}


def add_fonts(folder: Path) -> None:
    """Writes the regular weight of each font as TrueType, since Chromium takes no web font as a system's font."""
    folder.mkdir()
    for name, (version, subset, sha256) in _FONTS.items():
        with npm_package(f"@fontsource/{name}@{version}", sha256) as package:
            shutil.copy(package / "LICENSE", folder / f"{name}.LICENSE")
            with TTFont(package / f"files/{name}-{subset}-400-normal.woff", recalcTimestamp=False) as font:
                font.flavor = None
                if "SVG " in font:  # the emoji a second time, in a form that Chromium does not draw
                    del font["SVG "]
                font.save(folder / f"{name}.ttf")
