"""`sitegauge dismiss` takes a finding off the list of open ones."""

import click

from sitegauge.history.days import History
from sitegauge.history.findings.access import dismiss, undismiss
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.model.text import printable


@click.command("dismiss")
@click.argument("site")
@click.argument("rule")
@click.argument("subject", required=False)
@click.option("--undo", is_flag=True, help="Take the dismissal back.")
def command(site: str, rule: str, subject: str | None, undo: bool) -> None:
    """Say that a finding is as you want it.

    Without SUBJECT, it takes all the open findings that the site has of that rule.
    """
    history, key = History.open(Settings.from_environment()), Target.parse(site).key
    findings = (undismiss if undo else dismiss)(history, key, rule.strip().lower(), subject)
    for rule_and_subject in dict.fromkeys(" ".join(stored.finding.key) for stored in findings) or [rule]:
        click.echo(f"{'No longer dismissed' if undo else 'Dismissed'} on {key}: {printable(rule_and_subject)}")
