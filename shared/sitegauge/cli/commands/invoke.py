"""`sitegauge invoke` calls a Lambda handler in this process."""

import json
import runpy
import sys
import time
import uuid
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import click

from sitegauge.model.failure import UsageError

_FUNCTIONS, _EVENTS = Path("functions"), Path("events")
_LONGEST_RUN = 900  # the most seconds that Lambda allows


@click.command("invoke")
@click.argument("handler")
@click.argument("event", type=click.File("rb"), required=False)
def command(handler: str, event: IO[bytes] | None) -> None:
    """Call a Lambda handler on this machine, without Docker.

    Run it in a clone of sitegauge. HANDLER is written as in template.yaml, such as headers.http. EVENT is a JSON file,
    or - for standard input; by default it is the handler's sample in events/.
    """
    samples = {path.stem: path for path in sorted(_EVENTS.glob("*.json"))}
    if not (samples and _FUNCTIONS.is_dir()):
        raise UsageError("There are no functions/ and events/ here. Run this in a clone of sitegauge")
    if handler not in samples:
        raise UsageError(f"There is no handler {handler!r}. The handlers are: {', '.join(samples)}")
    payload = _parse_event(event.read() if event else samples[handler].read_bytes())
    module, _, name = handler.partition(".")
    with redirect_stdout(sys.stderr):  # where Lambda takes logs and metrics from
        answer = runpy.run_path(str(_FUNCTIONS / f"{module}.py"))[name](payload, _context(handler))
    click.echo(json.dumps(answer))
    if isinstance(answer, dict) and answer.get("statusCode", 200) >= 400:
        sys.exit(1)


def _parse_event(content: bytes) -> dict[str, Any]:
    try:
        event = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The event is not JSON: {error}") from None
    if not isinstance(event, dict):
        raise UsageError("The event must be a JSON object, like those in events/")
    return event


def _context(handler: str) -> SimpleNamespace:
    """Returns a stand-in for the context object that Lambda passes to a handler."""
    end = time.monotonic() + _LONGEST_RUN
    return SimpleNamespace(
        function_name=handler,
        aws_request_id=str(uuid.uuid4()),
        get_remaining_time_in_millis=lambda: round((end - time.monotonic()) * 1000),
    )
