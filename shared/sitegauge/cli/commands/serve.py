"""`sitegauge serve` runs the dashboard and the HTTP API."""

import click

from sitegauge.model.settings import Settings


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs SITEGAUGE_TOKEN.")
def command(port: int, host: str) -> None:
    """Serve the dashboard and the HTTP API on this machine."""
    from sitegauge.web.server import serve

    serve(
        host, port, Settings.from_environment(), lambda url: click.echo(f"Serving on {url} (Ctrl-C stops it)", err=True)
    )
