"""Runs the gatherers of a load. One that fails or takes too long leaves its part out, and spoils nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sitegauge.capture.plan import Plan
from sitegauge.model.failure import Failure
from sitegauge.model.gatherer import Gatherer, ServedLoad
from sitegauge.model.secrets.logs import get_logger


@contextmanager
def contain_faults(gatherer: Gatherer[Any], plan: Plan) -> Iterator[None]:
    """Ends the block quietly on a failure of the site, and logs any fault of the gatherer itself."""
    try:
        yield
    except (Failure, TimeoutError):
        pass
    except Exception:
        extra = {"secrets": plan.secrets}
        get_logger(__name__).exception("The gatherer %s failed on %s", gatherer.name, plan.url, extra=extra)


def gather_served(plan: Plan, load: ServedLoad) -> dict[str, Any]:
    parts = {}
    for gatherer in plan.gatherers:
        with contain_faults(gatherer, plan):
            if gatherer.served and (part := gatherer.served(load)) is not None:
                parts[gatherer.name] = part
    return parts
