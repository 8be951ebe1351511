"""The wiring and the permissions, after SAM's transform."""

import json
import re
import uuid

import pytest

from sitegauge.metrics import find_metric
from tests.cloud import sample_event, template
from tests.deployment import ACCOUNT, BUCKET, REGION, as_list, deployed
from tests.environment import create_app
from tests.roles import allows, statements_of
from tests.stack.built import stack

# The metrics that have functions of their own. `scan.daily` serves every other, so a new metric needs no entry.
DAILY = {
    name: f"{name.replace('-', '_')}.daily"
    for name in "css-colors headers lighthouse network page screenshot-colors technologies vitals".split()
}
DAILY |= {"css": "css_stats.daily", "html": "html_stats.daily"}
WORKERS = {"lighthouse.http": "lighthouse.job", "analyze.http": "analyze.job"}
THEIR_TOPIC = f"arn:aws:sns:{REGION}:{ACCOUNT}:theirs"
EVERY_OPTION = {
    "AlarmEmail": "ops@example.com",
    "ExistingTopicArn": THEIR_TOPIC,
    "GithubTokenParameter": "/sitegauge/token",
    "MaxConcurrency": 20,
    "RetentionDays": 30,
    "WebhookParameter": "/sitegauge/webhook",
}


def statements(handler, **parameters):
    resources = stack(**parameters)
    role = resources[resources.functions[handler]["Role"].removesuffix(".Arn")]
    shared = [resources[name] for name in role["ManagedPolicyArns"] if not name.endswith("AWSLambdaBasicExecutionRole")]
    return [each for policy in (*shared, *role.get("Policies", ())) for each in policy["PolicyDocument"]["Statement"]]


def who_may(*permission, **parameters):
    return {handler for handler in stack().functions if allows(statements(handler, **parameters), *permission)}


def invoked_by(service, **parameters):
    """The source that may invoke each handler."""
    resources = stack(**parameters)
    permissions = resources.of_type("Lambda::Permission").values()
    granted = [each for each in permissions if each["Principal"] == f"{service}.amazonaws.com"]
    return {
        resources.handler_at(each["FunctionName"]): each.get("SourceArn") or each["SourceAccount"] for each in granted
    }


def routes():
    for path, methods in stack()["Api"]["Body"]["paths"].items():
        for method, route in methods.items():
            function = re.search(r"functions/(.+)/invocations", route["x-amazon-apigateway-integration"]["uri"])[1]
            yield (
                method.removeprefix("x-amazon-apigateway-").removesuffix("-method"),
                path,
                stack().handler_at(function),
                route,
            )


def handler_for(method, path):
    """As API Gateway chooses: a literal path before one with a variable, and a greedy variable last."""
    for own_method, pattern, handler, _ in sorted(routes(), key=lambda route: ("+}" in route[1], "{" in route[1])):
        expression = re.sub(r"\{\w+\}", "[^/]+", re.sub(r"\{\w+\+\}", ".+", pattern))
        if own_method in (method.lower(), "any") and re.fullmatch(expression, path):
            return handler
    return None


def test_each_message_reaches_exactly_one_function(cloud):
    sns, sqs, queues = cloud.client("sns"), cloud.client("sqs"), {}
    for subscription in stack().of_type("SNS::Subscription").values():
        queue = sqs.create_queue(QueueName=uuid.uuid4().hex)["QueueUrl"]
        queues[stack().handler_at(subscription["Endpoint"])] = queue
        arn = sqs.get_queue_attributes(QueueUrl=queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
        scope, policy = subscription["FilterPolicyScope"], json.dumps(subscription["FilterPolicy"])
        attributes = {"FilterPolicyScope": scope, "FilterPolicy": policy, "RawMessageDelivery": "true"}
        sns.subscribe(TopicArn=cloud.topic, Protocol="sqs", Endpoint=arn, Attributes=attributes)
    for fields in (
        {},
        {"profile": "mobile"},
        {"task": "check"},
        {"task": "misspelt"},
        *({"metric": name} for name in (*DAILY, "misspelt")),
    ):
        sns.publish(TopicArn=cloud.topic, Message=json.dumps({"domain": "example.com", **fields}))
    received = {
        handler: [
            json.loads(message["Body"]).get("metric")
            for message in sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10).get("Messages", ())
        ]
        for handler, queue in queues.items()
    }
    assert received == {"scan.daily": [None, None, None, "misspelt"], "check.daily": [None]} | {
        handler: [name] for name, handler in DAILY.items()
    }


@pytest.mark.parametrize(("parameters", "topic"), [({}, "Topic"), (EVERY_OPTION, THEIR_TOPIC)])
def test_one_topic_is_published_to_and_subscribed_to(parameters, topic):
    resources = stack(**parameters)
    subscriptions = [each for each in resources.of_type("SNS::Subscription").values() if each["Protocol"] == "lambda"]
    assert {each["TopicArn"] for each in subscriptions} == {topic}
    assert invoked_by("sns", **parameters) == dict.fromkeys(["scan.daily", "check.daily", *DAILY.values()], topic)
    assert who_may("sns:Publish", topic, **parameters) == {"fan_out.handler"}
    assert resources.functions["fan_out.handler"]["Environment"]["Variables"]["SITEGAUGE_TOPIC"] == topic
    assert ("Topic" in resources.resources) == (topic == "Topic")


def test_every_route_needs_a_signature_and_is_throttled():
    assert {json.dumps(route["security"]) for *_, route in routes()} == {'[{"AWS_IAM": []}]'}
    [stage] = stack().of_type("ApiGatewayV2::Stage").values()
    assert stage["DefaultRouteSettings"] == {"ThrottlingRateLimit": 10, "ThrottlingBurstLimit": 20}
    assert json.loads(stage["AccessLogSettings"]["Format"])["route"] == "$context.routeKey"
    assert invoked_by("apigateway").keys() == {handler for handler in stack().functions if handler.endswith(".http")}


def test_each_request_reaches_its_function():
    for handler in invoked_by("apigateway"):
        request = sample_event(handler)["requestContext"]["http"]
        assert handler_for(request["method"], request["path"]) == handler
    for path, methods in create_app().openapi()["paths"].items():
        assert all(handler_for(method, path) for method in methods), path


def test_a_function_has_only_the_layers_that_it_needs():
    def having(layer):
        functions = stack().functions.items()
        return {
            handler for handler, function in functions if any(name.startswith(layer) for name in function["Layers"])
        }

    def both(*modules):
        return {f"{module}.{name}" for module in modules for name in ("http", "daily")}

    lighthouse = {"lighthouse.job", "lighthouse.daily"}
    rendering = [
        DAILY[name].partition(".")[0] for name in DAILY.keys() - {"lighthouse"} if not find_metric(name).prefers_served
    ]
    assert having("Dependencies") == having("Library") == stack().functions.keys()
    assert having("Browser") == both("scan", *rendering) | lighthouse | {"analyze.http"}
    assert having("Apprise") == {"health.handler"}
    assert having("Lighthouse") == lighthouse
    assert having("Fingerprints") == both("scan", "technologies") | {"health.handler", "api.http"}
    assert all(len(function["Layers"]) <= 5 for function in stack().functions.values())


def test_the_transform_adds_no_permission_but_the_failure_queue():
    """tests/roles.py holds the handlers to the declared ones."""
    to_queue = {"Effect": "Allow", "Action": "sqs:SendMessage", "Resource": "FailureQueue.Arn"}
    for handler in stack().functions:
        own = [each for each in statements(handler, **EVERY_OPTION) if each != to_queue]
        declared = statements_of(deployed(template(), **EVERY_OPTION), handler)
        assert sorted(map(json.dumps, own)) == sorted(map(json.dumps, declared))
        assert not any("*" in action for each in own for action in as_list(each["Action"]))
        assert not any(resource.startswith("*") for each in own for resource in as_list(each["Resource"]))


def test_who_may_write_what():
    collectors = {"scan.daily", "check.daily", *DAILY.values()}
    assert who_may("dynamodb:UpdateItem", "Table.Arn", "example.com") == collectors | {"retention.handler"}
    assert who_may("dynamodb:BatchWriteItem", "Table.Arn", "#site") == {"api.http"}
    assert who_may("dynamodb:BatchWriteItem", "Table.Arn", "#job") == {*WORKERS, *WORKERS.values()}
    assert who_may("s3:PutObject", f"{BUCKET}/screenshots/a.png") == {"scan.daily", "screenshot_colors.daily"}
    assert not who_may("dynamodb:UpdateItem", "Table.Arn", "#site")
    assert not who_may("dynamodb:BatchWriteItem", "Table.Arn", "example.com")
    assert not who_may("dynamodb:DeleteItem", "Table.Arn", "example.com")
    assert who_may("dynamodb:Scan", "Table.Arn") == {"retention.handler"}
    assert not who_may("s3:DeleteObject", f"{BUCKET}/values/a")


def test_only_the_fan_out_writes_the_advisories_and_only_if_they_are_switched_on():
    file = f"{BUCKET}/advisories/advisories.json"
    assert who_may("s3:PutObject", file, Advisories="on") == {"fan_out.handler"}
    assert not who_may("s3:PutObject", file)
    readers = {"scan.http", "technologies.http", "scan.daily", "health.handler", "api.http", *DAILY.values()}
    assert who_may("s3:GetObject", file, Advisories="on") >= readers
    for function in stack(Advisories="on").functions.values():
        assert function["Environment"]["Variables"]["SITEGAUGE_ADVISORIES"] == "on"


@pytest.mark.parametrize(("starter", "worker"), WORKERS.items())
def test_a_worker_is_invoked_only_by_its_own_route(starter, worker):
    name = stack().functions[starter]["Environment"]["Variables"]["SITEGAUGE_WORKER"]
    assert stack().handler_at(name) == worker
    assert who_may("lambda:InvokeFunction", f"{name}.Arn") == {starter}


def test_the_token_is_read_only_where_it_is_used():
    token = "ssm:GetParameter", f"arn:aws:ssm:{REGION}:{ACCOUNT}:parameter/sitegauge/token"
    assert who_may(*token, **EVERY_OPTION) == {"lighthouse.job", "lighthouse.daily"}
    assert not who_may(*token)


def test_an_event_that_lambda_gives_up_on_is_kept():
    configs = stack().of_type("Lambda::EventInvokeConfig").values()
    by_handler = {stack().handler_at(config["FunctionName"]): config for config in configs}
    for job in map(by_handler.pop, WORKERS.values()):
        assert (job["MaximumRetryAttempts"], job["DestinationConfig"]) == (0, {})
    asynchronous = {*invoked_by("sns"), *invoked_by("events"), *invoked_by("s3")}
    assert by_handler.keys() == who_may("sqs:SendMessage", "FailureQueue.Arn") == asynchronous
    assert {each["DestinationConfig"]["OnFailure"]["Destination"] for each in by_handler.values()} == {
        "FailureQueue.Arn"
    }


def test_the_sweep_the_catch_up_and_the_ledger_follow_each_other():
    rules = [rule for rule in stack().of_type("Events::Rule").values() if "cron" in rule["ScheduleExpression"]]
    in_order = sorted(rules, key=lambda rule: int(rule["ScheduleExpression"].split()[1]))
    targets = [target for rule in in_order for target in rule["Targets"]]
    assert [(stack().handler_at(each["Arn"]), json.loads(each.get("Input", "{}"))) for each in targets] == [
        ("fan_out.handler", {}),
        ("fan_out.handler", {"catch_up": True}),
        ("health.handler", {}),
    ]


def test_a_screenshot_gets_a_thumbnail_and_a_thumbnail_sets_off_nothing():
    [trigger] = stack()["Bucket"]["NotificationConfiguration"]["LambdaConfigurations"]
    handler = stack().handler_at(trigger["Function"])
    assert invoked_by("s3") == {handler: ACCOUNT}
    assert [rule["Value"] for rule in trigger["Filter"]["S3Key"]["Rules"]] == ["screenshots/", ".png"]
    assert who_may("s3:PutObject", f"{BUCKET}/thumbnails/a.webp") == {handler}
    name = stack().functions[handler]["Environment"]["Variables"]["SITEGAUGE_BUCKET"]
    assert name == stack()["Bucket"]["BucketName"] == BUCKET.rpartition(":")[2]


def test_data_is_private_and_outlives_the_stack():
    for name in ("Table", "Bucket"):
        assert stack().resources[name]["DeletionPolicy"] == "RetainExceptOnCreate"
        assert stack().resources[name]["UpdateReplacePolicy"] == "Retain"
    assert stack()["Table"]["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert list(stack()["Bucket"]["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert stack()["Bucket"]["BucketEncryption"]


def test_history_is_kept_unless_a_retention_is_given():
    def expiry(**parameters):
        rules = deployed(template(), **parameters)["Bucket"]["Properties"]["LifecycleConfiguration"]["Rules"]
        return {rule["Prefix"]: rule["ExpirationInDays"] for rule in rules}

    assert expiry() == {"results/": 1}
    writes = [each for handler in stack().functions for each in statements(handler) if "s3:PutObject" in each["Action"]]
    written = {arn.removeprefix(f"{BUCKET}/").removesuffix("*") for each in writes for arn in as_list(each["Resource"])}
    for days in filter(None, template()["Parameters"]["RetentionDays"]["AllowedValues"]):
        assert expiry(RetentionDays=days) == dict.fromkeys(written, days + 38) | {"results/": 1}
    for function in stack(**EVERY_OPTION).functions.values():
        assert function["Environment"]["Variables"]["SITEGAUGE_RETENTION_DAYS"] == 30


def test_logs_expire():
    for function in stack().functions.values():
        assert stack()[function["LoggingConfig"]["LogGroup"]]["RetentionInDays"] == 30


def test_concurrency_is_reserved_only_on_request():
    def caps(**parameters):
        found = {
            handler: each.get("ReservedConcurrentExecutions") for handler, each in stack(**parameters).functions.items()
        }
        return {handler: cap for handler, cap in found.items() if cap is not None}

    assert caps() == {}
    assert caps(**EVERY_OPTION) == {"scan.daily": 20, "lighthouse.daily": 20, "check.daily": 20}


def test_alarms_go_to_the_topic_and_its_subscriber():
    assert {tuple(alarm["AlarmActions"]) for alarm in stack().of_type("CloudWatch::Alarm").values()} == {
        ("AlarmTopic",)
    }
    assert stack(**EVERY_OPTION)["AlarmSubscription"]["Endpoint"] == "ops@example.com"
    assert "AlarmSubscription" not in stack().resources
