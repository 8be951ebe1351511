"""Starts the command line, for `sitegauge` and `python -m sitegauge`."""

from sitegauge.model.garbage_collector import collect_garbage_rarely


def run() -> None:
    collect_garbage_rarely()
    from sitegauge.cli import main  # only now, so that the imports gain from it too

    main(prog_name="sitegauge")


if __name__ == "__main__":
    run()
