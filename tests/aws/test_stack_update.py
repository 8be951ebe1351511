"""What CloudFormation would do to a stack of release 0.1.0 that is updated to today's template."""

import gzip
import json

import pytest
from cfnlint.decode import cfn_yaml
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from tests.cloud import ROOT, template
from tests.deployment import REGION, deployed

RELEASED = json.loads(
    json.dumps(cfn_yaml.loads(gzip.decompress((ROOT / "tests/formats/template-0.1.0.yaml.gz").read_bytes()).decode()))
)
# What holds data, or has an address that users have given to others.
LASTING = ["Table", "Bucket", "Topic", "FailureQueue", "FunctionLogs", "ApiLogs"]


def replacing_changes(old, new):
    """The changed properties that, by AWS's schema of the resource, cannot or may not be updated in place."""
    assert old["Type"] == new["Type"]
    schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema(REGION, old["Type"]).schema
    pointers = schema.get("createOnlyProperties", []) + schema.get("conditionalCreateOnlyProperties", [])
    before, after = old.get("Properties", {}), new.get("Properties", {})
    return {name for name in (pointer.split("/")[2] for pointer in pointers) if before.get(name) != after.get(name)}


@pytest.mark.parametrize("days", RELEASED["Parameters"]["RetentionDays"]["AllowedValues"])
def test_nothing_that_holds_data_is_replaced(days):
    old, new = (deployed(each, RetentionDays=days) for each in (RELEASED, template()))
    assert {name: replacing_changes(old[name], new[name]) for name in LASTING} == {name: set() for name in LASTING}


@pytest.mark.parametrize(
    ("name", "changed"), [("Table", "KeySchema"), ("Table", "TableName"), ("Bucket", "BucketName")]
)
def test_a_change_that_replaces_would_be_noticed(name, changed):
    old = deployed(RELEASED)[name]
    assert replacing_changes(old, old | {"Properties": old["Properties"] | {changed: "other"}}) == {changed}


def test_the_index_needs_no_change_that_an_update_refuses():
    old, new = (deployed(each)["Table"]["Properties"]["GlobalSecondaryIndexes"] for each in (RELEASED, template()))
    assert new == old


def test_the_saved_parameters_are_still_accepted():
    for name, old in RELEASED["Parameters"].items():
        new = template()["Parameters"][name]
        assert new["Type"] == old["Type"]
        assert set(old.get("AllowedValues", ())) <= set(new.get("AllowedValues", ()))


@pytest.mark.parametrize("name", ["Table", "Bucket", "BucketPolicy"])
def test_data_outlives_the_stack_but_not_a_failed_first_deploy(name):
    resource = template()["Resources"][name]
    assert (resource["DeletionPolicy"], resource["UpdateReplacePolicy"]) == ("RetainExceptOnCreate", "Retain")
