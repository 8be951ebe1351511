"""Builds the OpenAPI schema. Each metric's part comes from the type that its `measure` returns."""

from typing import Any, Literal, NotRequired, get_type_hints

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from sitegauge.metrics import find_metric, metric_names
from sitegauge.model.failure import ErrorCode
from sitegauge.model.finding import Severity
from sitegauge.web.problems import MEDIA_TYPE

_REFERENCE = "#/components/schemas/{model}"


class Error(TypedDict):
    code: ErrorCode
    message: str
    retryable: bool


class Place(TypedDict):
    page: str
    line: int | None


class Finding(TypedDict):
    rule: str
    severity: Severity
    subject: str
    url: str
    message: str
    advice: NotRequired[str]
    found_on: list[Place]


class Problem(TypedDict):
    title: str
    status: int
    code: str
    detail: str
    retryable: bool


def answers(model: str | None = None) -> dict[int | str, dict[str, Any]]:
    """Returns a route's `responses`. Models are referred to by name, so that no request pays for building them."""
    problem = {"description": "A problem", "content": {MEDIA_TYPE: _schema_of("Problem")}}
    return {"default": problem} | ({200: {"content": {"application/json": _schema_of(model)}}} if model else {})


def openapi_schema(app: FastAPI) -> dict[str, Any]:
    schema = get_openapi(title=app.title, version=app.version, routes=app.routes)
    every_model = _typed_dict("Models", {"report": _report_type(), "problem": Problem})
    models = TypeAdapter(every_model).json_schema(ref_template=_REFERENCE)["$defs"]
    schema.setdefault("components", {}).setdefault("schemas", {}).update(models)
    return schema


def _schema_of(model: str) -> dict[str, Any]:
    return {"schema": {"$ref": _REFERENCE.format(model=model)}}


def _report_type() -> Any:
    outcomes = {name: NotRequired[_outcome_type(name)] for name in metric_names()}
    fields = {"url": str, "final_url": str | None, "captured_at": str, "findings": list[Finding]}
    fields["metrics"] = _typed_dict("Outcomes", outcomes)
    return _typed_dict(
        "Report",
        fields
        | {
            "date": NotRequired[str],
            "profile": NotRequired[Literal["mobile"]],
            "screenshot": NotRequired[str],
            "passed": NotRequired[bool],
        },
    )


def _outcome_type(name: str) -> Any:
    optional = {
        "source": Literal["served", "rendered"],
        "value": get_type_hints(find_metric(name).measure)["return"],
        "incomplete": list[str],
        "error": Error,
        "reason": str,
    }
    fields = {"status": Literal["ok", "failed", "skipped"], "version": int}
    return _typed_dict(
        f"{name.title().replace('-', '')}Outcome", fields | {key: NotRequired[kind] for key, kind in optional.items()}
    )


_typed_dict: Any = TypedDict  # called with computed fields, which no type checker follows
