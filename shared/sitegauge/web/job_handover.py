"""Hands a job to the Lambda function that does the work."""

import json
from typing import Any

import boto3

from sitegauge.store.cloud.session import as_store_errors, client_config


def hand_over(function: str, event: dict[str, Any]) -> None:
    """Returns once Lambda has queued the event."""
    label = f"The function {function}"
    with client_config(label) as config:
        client = boto3.client("lambda", config=config)
    with as_store_errors(label):
        client.invoke(FunctionName=function, InvocationType="Event", Payload=json.dumps(event))
