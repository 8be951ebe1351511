"""Publishes a message for each tracked site."""

import json

from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.store.opening import open_store
from sitegauge.tracking.order import Order
from sitegauge.tracking.tasks import Lack, plan_day
from sitegauge.tracking.topic import Topic


def fan_out(date: str, settings: Settings, *, catch_up: bool = False) -> dict[str, int]:
    """With `catch_up`, only for what the day lacks and another attempt may well bring."""
    if not (arn := settings.topic):
        raise UsageError("Set SITEGAUGE_TOPIC to the ARN of the topic")
    plan = plan_day(open_store(settings), date, read_stored=catch_up)
    messages = [_message(task.order) for task in plan.tasks if task.lack >= Lack.INCOMPLETE]
    Topic(arn).publish(messages)
    counts = {"sites": sum(task.metric is None for task in plan.tasks), "published": len(messages)}
    return counts | {"left_alone": len(plan.left_alone)} if plan.left_alone else counts


def _message(order: Order) -> str:
    key, url = order.target.key, order.target.url
    # The key of a very long URL is cut short.
    message: dict[str, object] = {"domain": key if Target.parse(key).url == url else url, "date": order.date}
    if order.metric:
        message["metric"] = order.metric
    if not order.browser:
        message["browser"] = False
    return json.dumps(message)
