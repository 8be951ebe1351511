"""`tests.cloud.invoke` holds every handler, in every test, to its role. These show that the hold is real."""

from contextlib import nullcontext

import pytest

from tests.cloud import template
from tests.deployment import deployed
from tests.environment import open_store
from tests.roles import held_to, statements_of


@pytest.mark.parametrize(
    ("handler", "act", "allowed"),
    [
        ("api.http", lambda store: store.entries.delete("site", "example.com"), True),
        ("api.http", lambda store: store.entries.delete("job", "1"), False),
        ("scan.daily", lambda store: store.days.read("example.com", "2027-01-02"), True),
        ("scan.daily", lambda store: store.entries.get("site", "example.com"), False),
        ("scan.daily", lambda store: store.blobs.put({"screenshots/a.png": b""}), True),
        ("headers.daily", lambda store: store.blobs.put({"screenshots/a.png": b""}), False),
        ("analyze.http", lambda store: store.blobs.put({"results/large": b""}), True),
        ("health.http", lambda store: store.blobs.put({"results/large": b""}), True),
        ("api.http", lambda store: store.blobs.get("results/absent"), True),
        ("headers.http", lambda store: store.blobs.get("results/absent"), False),
    ],
)
def test_a_role_allows_its_own_work_and_no_other(cloud, handler, act, allowed):
    outcome = nullcontext() if allowed else pytest.raises(AssertionError, match="does not allow")
    with outcome, held_to(statements_of(deployed(template()), handler)):
        act(open_store())
