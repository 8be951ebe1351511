"""Unpacks Chromium, fonts, Node and Lighthouse into /tmp, since they fit Lambda's size limit only when compressed."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path


@cache
def prepare_programs() -> None:
    """Unpacks the programs of this function's layers, once. The settings in template.yaml name where they end up."""
    if sys.platform != "linux" or "AWS_LAMBDA_FUNCTION_NAME" not in os.environ:
        return
    if archives := sorted(Path("/opt/programs").glob("*.tar.zst")):
        import resource
        from concurrent.futures import ThreadPoolExecutor

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # one crash of Chromium would fill /tmp
        # Lambda puts /opt/lib last, and Chromium must not get a mixture of the layer's NSS and the system's.
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, ["/opt/lib", os.environ.get("LD_LIBRARY_PATH")]))
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda archive: unpack(archive, Path("/tmp/programs")), archives))


def unpack(archive: Path, folder: Path) -> None:
    """Unpacks one program, which gets its name only once it is whole, because /tmp outlasts a time-out."""
    import tarfile

    from backports import zstd

    program = folder / archive.name.removesuffix(".tar.zst")
    if program.exists():
        return
    unfinished = program.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    with zstd.open(archive) as packed, tarfile.TarFile(fileobj=packed, copybufsize=1 << 20) as tar:
        for entry in tar:  # in one pass, since going back means decompressing again
            tar.extract(entry, unfinished, filter="data")
    unfinished.rename(program)
