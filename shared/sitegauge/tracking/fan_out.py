"""Begins a day on AWS by publishing one SNS message for each task."""

import json

from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.store.opening import open_store
from sitegauge.tracking.tasks import Progress, Task, plan_day
from sitegauge.tracking.topic import Topic


def fan_out(date: str, settings: Settings, *, catch_up: bool = False) -> dict[str, int]:
    """Publishes the day's tasks. With `catch_up`, it publishes only those that another attempt may well finish."""
    if not (arn := settings.topic):
        raise UsageError("Set SITEGAUGE_TOPIC to the ARN of the topic")
    plan = plan_day(open_store(settings), date, read_stored=catch_up)
    messages = [_message(task) for task, progress in plan.unfinished if progress < Progress.LASTING_FAILURE]
    Topic(arn).publish(messages)
    counts = {"sites": plan.sites, "published": len(messages)}
    return counts | {"left_alone": len(plan.left_alone)} if plan.left_alone else counts


def _message(task: Task) -> str:
    key, url = task.target.key, task.target.url
    # The key of a very long URL is cut short.
    message: dict[str, object] = {"domain": key if Target.parse(key).url == url else url, "date": task.date}
    if task.kind.own_metric:
        message["metric"] = task.kind.own_metric
    elif not task.kind.is_scan:
        message["task"] = task.kind.name
    if task.kind.profile != "desktop":
        message["profile"] = task.kind.profile
    if not task.browser:
        message["browser"] = False
    return json.dumps(message)
