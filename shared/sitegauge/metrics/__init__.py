"""Finds the metrics. Each module or package here defines one, as `METRIC`, so there is no list to keep."""

import ast
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from sitegauge.model.failure import UsageError
from sitegauge.model.profile import Profile
from sitegauge.model.shapes import KeyNumber

if TYPE_CHECKING:
    from sitegauge.metrics.metric import Metric


@cache
def metric_names() -> tuple[str, ...]:
    """Lists the metrics by their file names, without importing any."""
    modules = {path.stem for path in Path(__file__).parent.iterdir() if path.name[0].isalpha()} - {"metric"}
    return tuple(sorted(module.replace("_", "-") for module in modules))


def require_metric(name: str) -> str:
    if name not in metric_names():
        raise UsageError(f"There is no metric {name[:60]!r}. The metrics are: {', '.join(metric_names())}")
    return name


def find_metric(name: str) -> "Metric[Any]":
    metric: Metric[Any] = _module_of(name).METRIC
    return metric


@cache
def _module_of(name: str) -> ModuleType:
    return import_module(f"{__name__}.{require_metric(name).replace('-', '_')}")


def select_metrics(names: Iterable[str] | str | None = None, profile: Profile = "desktop") -> "list[Metric[Any]]":
    """Returns the named metrics in report order, or else all that share one load. Commas may join names."""
    listed = names if isinstance(names, str) else ",".join(names or ())
    wanted = {name.strip().lower() for name in listed.split(",")} - {""}
    metrics = sorted(map(find_metric, sorted(wanted) or metric_names()), key=lambda metric: metric.position)
    return [metric for metric in metrics if wanted or (not metric.has_own_load and metric.only_on in (None, profile))]


@cache
def key_numbers() -> tuple[KeyNumber, ...]:
    """Returns the key numbers of all metrics, in the order in which they are shown."""
    keys = (key._replace(metric=name) for name in metric_names() for key in _declared_key_numbers(name))
    return tuple(sorted(keys, key=lambda key: key.position))


def _declared_key_numbers(name: str) -> Iterable[KeyNumber]:
    """Reads a metric's key numbers from its source, if they are written out there as plain values.

    Importing every metric would double the time of commands that only read the store, such as `overview`.
    """
    module = Path(__file__).with_name(name.replace("-", "_"))
    file = module / "__init__.py" if module.is_dir() else module.with_suffix(".py")
    declaration = file.read_text(encoding="utf-8").partition("\nMETRIC = ")[2]
    try:
        statement: Any = ast.parse(declaration).body[0]
        fields = {field.arg: field.value for field in statement.value.keywords}
        return [
            KeyNumber(
                *map(ast.literal_eval, call.args), **{each.arg: ast.literal_eval(each.value) for each in call.keywords}
            )
            for call in (fields["key_numbers"].elts if "key_numbers" in fields else ())
        ]
    except (AttributeError, IndexError, ValueError):
        return find_metric(name).key_numbers
