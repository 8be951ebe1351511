"""The alarms watch the figures that their own stack's functions give."""

import json
import os
import subprocess
import sys

from tests.cloud import template
from tests.deployment import deployed

EMIT = """from sitegauge.aws.telemetry import count, lambda_handler
for _ in range(2): lambda_handler(lambda *_: count("Any"))({}, None)"""


def test_figures_and_alarms_name_the_stack():
    name = template()["Globals"]["Function"]["Environment"]["Variables"]["SITEGAUGE_STACK"]
    assert name == {"Ref": "AWS::StackName"}
    output = subprocess.check_output([sys.executable, "-c", EMIT], env=os.environ | {"SITEGAUGE_STACK": "test"})
    emitted = json.loads(output.splitlines()[-1])
    dimensions = {name: emitted[name] for name in emitted["_aws"]["CloudWatchMetrics"][0]["Dimensions"][0]}
    assert dimensions == {"service": "sitegauge", "stack": "test"}
    resources = deployed(template())
    malformed = resources["MessagesMalformed"]["Properties"]["Metrics"][1]["MetricStat"]["Metric"]
    for watched in (resources["ManySitesFailed"]["Properties"], malformed):
        assert {each["Name"]: each["Value"] for each in watched["Dimensions"]} == dimensions
