"""Hands a job to the Lambda function that does the work."""

import json
from typing import Any

import boto3

from sitegauge.store.cloud.session import connecting, reported


def hand_over(function: str, event: dict[str, Any]) -> None:
    """Returns once Lambda has queued the event."""
    label = f"The function {function}"
    with connecting(label) as config:
        client = boto3.client("lambda", config=config)
    with reported(label):
        client.invoke(FunctionName=function, InvocationType="Event", Payload=json.dumps(event))
