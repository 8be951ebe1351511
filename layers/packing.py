"""Compresses a program that is too large for a layer. `sitegauge.aws.programs` unpacks it."""

import os
import tarfile
from pathlib import Path

from backports import zstd

# zstd is a little larger than brotli or xz, and unpacks several times faster, which every cold start waits for.
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 12,  # 19 saves 10 MB, and takes six minutes more
    zstd.CompressionParameter.enable_long_distance_matching: True,
    zstd.CompressionParameter.nb_workers: os.cpu_count() or 1,
}


def pack(folder: Path, layer: Path) -> None:
    """Compresses the folder into the layer. On Lambda it is unpacked into /tmp/programs/, under the same name."""
    archive = layer / "programs" / f"{folder.name}.tar.zst"
    archive.parent.mkdir(exist_ok=True)
    with zstd.open(archive, "wb", options=_OPTIONS) as packed, tarfile.open(fileobj=packed, mode="w|") as tar:
        tar.add(folder, arcname=".", filter=_alike_in_every_build)


def _alike_in_every_build(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Clears an entry's time and owner, so that SAM uploads a layer only when its content has changed.

    Every file may be run, since a build on Windows cannot tell which are programs.
    """
    return entry.replace(mode=0o755, mtime=0, uid=0, gid=0, uname="", gname="", deep=False)
