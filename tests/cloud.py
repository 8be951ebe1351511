"""moto's AWS on loopback, with the resources that template.yaml declares."""

import importlib.util
import json
import logging
import os
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import urlencode

from tests.deployment import deployed
from tests.roles import held_to, statements_of

ROOT = Path(__file__).parents[1]


@cache
def template():
    from cfnlint.decode import cfn_yaml

    return json.loads(json.dumps(cfn_yaml.load(str(ROOT / "template.yaml"))))


@contextmanager
def moto_server():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@dataclass
class Cloud:
    endpoint: str
    table: str
    bucket: str
    topic: str = ""

    @classmethod
    def create(cls, endpoint):
        name = f"test-{uuid.uuid4().hex}"
        cloud = cls(endpoint, name, name)
        declared = template()["Resources"]["Table"]["Properties"]
        shape = {
            key: declared[key] for key in ("AttributeDefinitions", "KeySchema", "GlobalSecondaryIndexes", "BillingMode")
        }
        cloud.client("dynamodb").create_table(TableName=name, **shape)
        cloud.client("s3").create_bucket(Bucket=name, CreateBucketConfiguration={"LocationConstraint": "eu-west-1"})
        cloud.topic = cloud.client("sns").create_topic(Name=name)["TopicArn"]
        return cloud

    @property
    def settings(self):
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "SITEGAUGE_TABLE": self.table,
            "SITEGAUGE_BUCKET": self.bucket,
            "SITEGAUGE_TOPIC": self.topic,
        }

    def client(self, service):
        return _client(service, self.endpoint)

    def items(self):
        return self.client("dynamodb").scan(TableName=self.table)["Items"]

    def days(self):
        """The items that are no entries."""
        return [item for item in self.items() if not item["domain"]["S"].startswith("#")]


@cache
def _client(service, endpoint):
    import boto3

    keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
    return boto3.client(service, "eu-west-1", endpoint_url=endpoint, **keys)


@cache
def _function(name):
    spec = importlib.util.spec_from_file_location(f"function_{name}", ROOT / "functions" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def _statements(handler, token_parameter, webhook_parameter, advisories):
    secrets = {"GithubTokenParameter": token_parameter, "WebhookParameter": webhook_parameter}
    return statements_of(deployed(template(), Advisories=advisories, **secrets), handler)


def invoke(handler, event, seconds_left=900):
    """`handler` is written as in the template: `scan.daily`. It may do on AWS only what the template allows it."""
    module, _, name = handler.partition(".")
    parameters = (os.environ.get(f"SITEGAUGE_{secret}_PARAMETER", "") for secret in ("GITHUB_TOKEN", "WEBHOOK"))
    context = SimpleNamespace(aws_request_id="test", get_remaining_time_in_millis=lambda: seconds_left * 1000)
    advisories = os.environ.get("SITEGAUGE_ADVISORIES", template()["Parameters"]["Advisories"]["Default"])
    with (
        held_to(_statements(handler, *parameters, advisories)),
        patch.dict(os.environ, SITEGAUGE_ADVISORIES=advisories),
    ):
        return getattr(_function(module), name)(event, context)


def sample_event(handler, url=None):
    """The handler's file in events/, with `url` in place of example.com."""
    text = (ROOT / "events" / f"{handler}.json").read_text()
    return json.loads(text.replace("example.com", url) if url else text)


def gateway_event(path, method="GET", body=None, **query):
    event = sample_event("api.http") | {"rawPath": path, "rawQueryString": urlencode(query)}
    event["requestContext"]["http"] |= {"path": path, "method": method}
    if body is not None:
        event["body"], event["headers"]["content-type"] = json.dumps(body), "application/json"
    return event


def sns_event(*messages, timestamp="2027-01-02T06:00:00.000Z"):
    texts = (message if isinstance(message, str) else json.dumps(message) for message in messages)
    return {"Records": [{"EventSource": "aws:sns", "Sns": {"Message": text, "Timestamp": timestamp}} for text in texts]}
