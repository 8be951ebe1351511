"""Reports what a site is built with, in which versions, and how we know."""

from sitegauge.capture.gatherers.initiators import INITIATORS
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.metrics.technologies.banners import banner_sightings
from sitegauge.metrics.technologies.blind_spots import brought_in, unread_files
from sitegauge.metrics.technologies.changes import watch
from sitegauge.metrics.technologies.conclusions import Technology, copies_of, technologies_from, versions_of
from sitegauge.metrics.technologies.outdated import end_of_life, vulnerable_version
from sitegauge.metrics.technologies.ruleset import ruleset_for
from sitegauge.metrics.technologies.runtime import probe
from sitegauge.metrics.technologies.sightings import find_sightings, sighting_inputs
from sitegauge.metrics.technologies.tag_gone import tag_gone
from sitegauge.metrics.technologies.themes import themes_of
from sitegauge.metrics.technologies.value import PackUsed, Technologies
from sitegauge.model.advisories import END_OF_LIFE, VULNERABLE_VERSION
from sitegauge.model.capture import Need
from sitegauge.model.rule import Rule
from sitegauge.model.shapes import Fact, Listing, Shape
from sitegauge.model.versions import with_versions
from sitegauge.page.page import Page

_MAX_SUMMARIZED = 40


def measure(page: Page) -> Technologies:
    rules = ruleset_for(page.reference_data)
    sightings = find_sightings(page, rules)
    sightings = [*sightings, *banner_sightings(page, sightings, rules.rules)]
    found = technologies_from(sightings, rules.rules, page.url)
    return Technologies(
        technologies=found,
        themes=themes_of(page, {each["name"] for each in found}),
        brought_in=brought_in(page, sightings, found),
        unread=unread_files(page),
        packs=[PackUsed(name=name, version=pack.version, rules=len(pack.rules)) for name, pack in rules.packs.items()],
    )


def depends_on(page: Page) -> object:
    gaps = sorted((gap.reason, gap.affects.value) for gap in page.capture.gaps)
    return sighting_inputs(page, ruleset_for(page.reference_data)), gaps, INITIATORS.part_of(page.capture)


def summarize(value: Technologies) -> Summary:
    found = value["technologies"]
    named = [with_versions(each["name"], versions_of(each)) for each in found[:_MAX_SUMMARIZED]]
    return {"count": len(found), "technologies": named}


def summarize_for_state(value: Technologies) -> dict[str, object]:
    """Keeps each technology's name, version and first category apart, which the summary runs together."""
    found = value["technologies"][:300]
    rows = [[each["name"], each["version"], next(iter(each["categories"]), None)] for each in found]
    several = {
        each["name"]: versions for each in found if (versions := versions_of(each)) not in ([], [each["version"]])
    }
    return {"technologies": rows, "several_versions": several} if several else {"technologies": rows}


def show(value: Technologies) -> list[Shape]:
    rows = [
        (each["name"], version or "", ", ".join(each["categories"][:1]), reason)
        for each in value["technologies"]
        for version, reason in _versions_and_reasons(each)
    ]
    return [
        Listing("Found", ("Name", "Version", "Category", "Evidence"), rows),
        *(Fact(f"{platform} theme", " and ".join(names)) for platform, names in value.get("themes", {}).items()),
        Fact("Rules from", ", ".join(map(_with_version, value["packs"]))),
    ]


def _with_version(named: PackUsed) -> str:
    return f"{named['name']} {named['version']}" if named["version"] else named["name"]


def _versions_and_reasons(technology: Technology) -> list[tuple[str | None, str]]:
    copies = copies_of(technology)
    if len(copies) == 1:
        return [(technology["version"], _reason(technology))]
    return [
        (copy["version"], f"copy {number} of {len(copies)}, in {_file_name(copy['resource'])}")
        for number, copy in enumerate(copies, 1)
    ]


def _file_name(resource: str) -> str:
    return resource.rpartition("/")[2] or "the page"


def _reason(technology: Technology) -> str:
    evidence = technology["evidence"][0]
    doubt = f" ({technology['confidence']}% sure)" if technology["confidence"] < 100 else ""
    if evidence["signal"] == "implied":
        return f"implied by {evidence['excerpt']}{doubt}"
    if evidence["signal"] in ("script", "css"):
        return f"{evidence['signal']} in {_file_name(evidence['resource'])}{doubt}"
    return f"{evidence['signal']} {evidence['excerpt']}{doubt}"


METRIC = Metric(
    name="technologies",
    title="Technologies",
    position=30,
    version=3,
    needs=Need.DOCUMENT | Need.SCRIPTS | Need.STYLES,
    gatherers=[INITIATORS],
    measure=measure,
    depends_on=depends_on,
    summarize=summarize,
    summarize_for_state=summarize_for_state,
    show=show,
    rules=[Rule("tag-gone", tag_gone), Rule(VULNERABLE_VERSION, vulnerable_version), Rule(END_OF_LIFE, end_of_life)],
    watch=watch,
    basis=lambda value: value["packs"],
    probe=probe,
    reference_data=["fingerprints"],
)
