"""Starts the command line, for `sitegauge` and `python -m sitegauge`."""

import sys

from sitegauge.model.garbage_collector import collect_garbage_rarely

_OPEN_FILES = 1024


def run() -> None:
    collect_garbage_rarely()
    _allow_enough_open_files()
    from sitegauge.cli import main  # only now, so that the imports gain from it too

    main(prog_name="sitegauge")


def _allow_enough_open_files() -> None:
    """macOS allows 256, which a few rendered pages use up. A socket that cannot be opened would look like an outage."""
    if sys.platform == "darwin":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(_OPEN_FILES, most)), most))


if __name__ == "__main__":
    run()
