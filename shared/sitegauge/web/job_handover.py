"""Hands a job to the Lambda function that does the work."""

import json
from typing import Any

from sitegauge.store.cloud.session import as_store_errors, aws_session, client_config


def hand_over(function: str, event: dict[str, Any]) -> None:
    """Returns once Lambda has queued the event."""
    label = f"The function {function}"
    with client_config(label) as config:
        client = aws_session().client("lambda", config=config)
    with as_store_errors(label):
        client.invoke(FunctionName=function, InvocationType="Event", Payload=json.dumps(event))
