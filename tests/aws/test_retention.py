"""What is stored on AWS follows a change of the stack's RetentionDays."""

from datetime import UTC, datetime, timedelta

import pytest

from sitegauge.history.changes import Feed
from sitegauge.history.findings.access import FindingList
from sitegauge.tracking import expiry
from sitegauge.tracking.messages.told import Told
from sitegauge.tracking.overview import site_states
from tests.cloud import invoke, sample_event
from tests.days import SITE, failed_report, report
from tests.environment import open_history, open_store


def ago(days):
    return (datetime.now(UTC) - timedelta(days)).date().isoformat()


def save(*ages, site=SITE):
    for age in ages:
        open_history().save(report(site, "page", title=f"Aged {age}"), ago(age))


def expiries(cloud):
    """Leaves out the memories that last a week whatever the setting is."""
    items = (item for item in cloud.items() if item["domain"]["S"] != "#retention")
    items = (item for item in items if item.get("entry.is_first_of_month") != {"BOOL": False})
    return {(item["domain"]["S"], item["date"]["S"]): item.get("expires_at", {}).get("N") for item in items}


@pytest.fixture
def deploy(cloud, monkeypatch):
    def with_retention(days):
        monkeypatch.setenv("SITEGAUGE_RETENTION_DAYS", str(days))
        return invoke("retention.handler", sample_event("retention.handler"))

    return with_retention


def test_switching_retention_off_keeps_what_is_stored_and_touches_nothing_else(cloud, deploy):
    deploy(30)
    save(20, 2)
    open_store().entries.put("job", {"1": {"format": 1}}, expires_at=2**40)
    foreign = {"domain": {"S": "theirs"}, "date": {"S": ago(1)}, "expires_at": {"N": str(2**40)}}
    cloud.client("dynamodb").put_item(TableName=cloud.table, Item=foreign)
    assert all(expiries(cloud).values())
    deploy(0)
    assert {domain for (domain, _), expires in expiries(cloud).items() if expires} == {"#job", "theirs"}


def test_a_longer_retention_moves_every_expiry(cloud, deploy):
    deploy(30)
    save(20, 2)
    Told(open_store()).add(ago(2), ["an item"])
    before = expiries(cloud)
    deploy(90)
    assert expiries(cloud) == {key: str(int(expires) + 60 * 86_400) for key, expires in before.items()}


def test_a_shorter_retention_takes_old_days_with_their_changes_and_states(cloud, deploy):
    save(4000, 20, 2)
    save(20, site="gone.example")
    deploy(7)
    store = open_store()
    assert [day.date for day in store.days.of_site(SITE)] == [change.date for change in Feed(store)] == [ago(2)]
    assert [state.site for state in site_states(store)] == [SITE]
    # DynamoDB would pass over an expiry that is more than five years old.
    assert int(expiries(cloud)[SITE, ago(4000)]) > (datetime.now(UTC) - timedelta(1)).timestamp()


def test_closed_findings_follow_the_setting_and_open_ones_never_expire(cloud, deploy):
    def listed():
        lists = (FindingList(open_store(), site, include_closed=True) for site in (None, SITE))
        of_all, of_the_site = ([(each.since, each.until) for each in found] for found in lists)
        assert of_all == of_the_site
        return of_all

    def of_findings():
        return sorted(int(expires or 0) for (domain, _), expires in expiries(cloud).items() if "finding" in domain)

    deploy(30)
    open_history().save(failed_report(metrics="page"), ago(21))
    save(20)
    open_history().save(failed_report(metrics="page"), ago(19))
    before = of_findings()
    assert list(map(bool, before)) == [False, False, True, True]
    deploy(90)
    assert of_findings() == [expires and expires + 60 * 86_400 for expires in before]
    assert listed() == [(ago(19), None), (ago(21), ago(20))]
    deploy(7)
    assert listed() == [(ago(19), None)]


def test_a_command_follows_the_stack_and_not_its_own_setting(cloud, deploy, monkeypatch):
    deploy(0)
    monkeypatch.setenv("SITEGAUGE_RETENTION_DAYS", "7")
    save(2, 1)
    assert not any(expiries(cloud).values())


def test_a_walk_goes_on_where_it_stopped_and_ends_once_writers_know_the_setting(cloud, deploy, monkeypatch):
    monkeypatch.setattr("sitegauge.store.cloud.table._SCAN_PAGE", 2)
    monkeypatch.setattr(expiry, "_WORK_SECONDS", -1)
    save(3, 2, 1)
    runs = [deploy(30) for _ in range(len(cloud.items()))]
    assert all(expiries(cloud).values())
    assert (max(run["rewritten"] for run in runs), any(run["done"] for run in runs)) == (2, False)
    monkeypatch.setattr(expiry, "_SETTLING_SECONDS", 0)
    assert any(deploy(30)["done"] for _ in runs)
    monkeypatch.delattr("sitegauge.store.cloud.table.DynamoTable.scan_page")
    assert deploy(30) == {"retention_days": 30, "rewritten": 0, "done": True}


def test_a_state_shows_no_figure_of_a_day_that_has_expired(deploy):
    open_history().save(report(metrics="html"), ago(20))
    save(2)
    assert "elements" in site_states(open_store())[0].numbers
    deploy(7)
    [state] = site_states(open_store())
    assert (state.title, state.numbers) == ("Aged 2", {})
