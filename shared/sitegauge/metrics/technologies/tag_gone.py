"""The rule `tag-gone`: a script that the site's owner relies on, and whose loss no visitor would report, is gone."""

from collections import Counter
from itertools import islice

from sitegauge.metrics.technologies.value import Technologies
from sitegauge.model.finding import Finding
from sitegauge.model.rule import Evidence

_KINDS = {
    "Analytics": "analytics",
    "Tag managers": "tag manager",
    "Cookie compliance": "consent tool",
    "Payment processors": "payment script",
}
_DAYS_PRESENT = 3
_DAYS_LOOKED_BACK = 10


def tag_gone(evidence: Evidence[Technologies]) -> list[Finding] | None:
    present = {each["name"] for each in evidence.value["technologies"]}
    still_gone = [finding for name, finding in evidence.open.items() if name not in present]
    if evidence.is_partial:  # It cannot tell what is gone, but it does tell what is back.
        return still_gone if len(still_gone) < len(evidence.open) else None
    return still_gone + [
        Finding(
            "tag-gone",
            evidence.final_url,
            f"{name} ({kind}) is no longer on the page",
            "warning",
            advice="Put its script back, or dismiss this finding if it was removed on purpose.",
            name=name,
        )
        for name, kind in sorted(_lost_tags(evidence, present).items())
        if name not in evidence.open
    ]


def _lost_tags(evidence: Evidence[Technologies], present: set[str]) -> dict[str, str]:
    """Returns the kind of each tag that is absent today, and was there on the last three days that could tell."""
    lost: dict[str, str] = {}
    days_seen: Counter[str] = Counter()
    whole_days = 0
    for day in islice(evidence.earlier(), _DAYS_LOOKED_BACK):
        listed = day.summary.get("technologies", ())
        # On most days the summary shows that nothing is gone, and no value has to be read.
        lost_nothing = day.summary.get("count") == len(listed) and all(
            entry in present or (entry.rpartition(" ")[0] in present and entry.rpartition(" ")[2][:1].isdigit())
            for entry in listed
        )
        tags = {}
        if not lost_nothing:
            before = day.read_value()
            if before is None or before["packs"] != evidence.value["packs"]:
                break
            tags = {
                each["name"]: _KINDS[category]
                for each in before["technologies"]
                for category in reversed(each["categories"])
                if category in _KINDS and each["name"] not in present
            }
        days_seen.update(name for name in tags if not whole_days or name in lost)
        lost = lost if whole_days else tags | lost
        if not day.is_partial:
            whole_days += 1
            lost = {name: kind for name, kind in lost.items() if name in tags or days_seen[name] >= _DAYS_PRESENT}
            if all(days_seen[name] >= _DAYS_PRESENT for name in lost):
                break
    return {name: kind for name, kind in lost.items() if days_seen[name] >= _DAYS_PRESENT}
