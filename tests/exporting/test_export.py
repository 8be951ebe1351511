"""The export, read back by DuckDB and pyarrow as its users would."""

import csv
import io
import re
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import duckdb
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.exporting import formats
from sitegauge.exporting.rows import MEASUREMENTS
from sitegauge.exporting.schema import Schema, fixed_columns
from sitegauge.files.lock import lock
from sitegauge.model import clock
from tests.cloud import ROOT, gateway_event, invoke
from tests.days import failed_report, report
from tests.environment import open_history, open_store
from tests.test_docs import blocks

each_format = pytest.mark.parametrize("kind", ["csv", "parquet"])

JANUARY, FEBRUARY, LATER = "2020-01-31", "2020-02-01", "2020-02-02"
FORMULA = '=HYPERLINK("x")'
NOINDEX = '<meta name="robots" content="noindex"><p>Hello'
ERROR_PAGE = {"title": "Database Error", "body": "<h1>Error establishing a database connection</h1>"}
LIST = "url,Group,Owner,Status,date\na.example,Acme,=1+1,gold,007\nb.example,Birch\nc.example"


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fill(cli):
    cli("sites", "import", "-", input=LIST)
    history = open_history()
    history.save(report("a.example", jquery="3.6.0", title=FORMULA), JANUARY)
    history.save(report("b.example", body=NOINDEX), JANUARY)
    history.save(failed_report("c.example"), JANUARY)
    history.save(report("a.example", jquery="3.7.1", title=FORMULA, css="p{color:red;background:#112233}"), FEBRUARY)
    history.save(report("b.example", jquery="3.7.1"), FEBRUARY)
    history.save(report("c.example", **ERROR_PAGE), FEBRUARY)


def export(cli, *options):
    result = cli("export", "out", *options)
    assert result.exit_code == 0, result.output
    return result


def select(columns, table, where="true"):
    [kind] = {path.suffix for path in Path("out", table).glob("*/*")}
    sql = f"SELECT {columns} FROM 'out/{table}/*/*{kind}' WHERE {where} ORDER BY ALL"
    return duckdb.connect().sql(sql).fetchall()


def files():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file() and path.name != ".lock"}


@each_format
def test_the_tables_hold_each_day_and_no_figure_of_a_wrong_page(kind, store, cli):
    fill(cli)
    assert export(cli, "--format", kind).stdout == "Exported 2 days to out\n"
    assert select('site, day(date), "group", status, code, wrong_page, weight, technology_count', "sites") == [
        ("a.example", 1, "Acme", "ok", None, None, 5000, 1),
        ("a.example", 31, "Acme", "ok", None, None, 5000, 1),
        ("b.example", 1, "Birch", "ok", None, None, 5000, 1),
        ("b.example", 31, "Birch", "ok", None, None, 5000, 0),
        ("c.example", 1, None, "wrong_page", None, "error-page", None, None),
        ("c.example", 31, None, "failed", "dns", None, None, None),
    ]
    for table in ("technologies", "colors", "elements", "headers"):
        assert select("DISTINCT site, profile", table) == [("a.example", "desktop"), ("b.example", "desktop")]
    of_first = f"site = 'a.example' AND date = '{JANUARY}'"
    assert select("name, version, category", "technologies", of_first) == [("jQuery", "3.6.0", "JavaScript libraries")]
    colors = [("#112233", "css", 1, None), ("#ffffff", "screenshot", None, 1)]
    assert select("hex, source, count, share", "colors", of_first) == colors
    assert ("p", 1) in select("name, count", "elements", of_first)
    assert select("name, value", "headers", of_first) == [("content-type", "text/html; charset=utf-8")]
    moved = select("before, after, since::DATE", "changes", "site = 'a.example' AND subject = 'jQuery'")
    assert moved == [('"3.6.0"', '"3.7.1"', date(2020, 1, 31))]
    assert select("day(date), until::DATE", "findings", "site = 'b.example'") == [(31, date(2020, 2, 1))]
    assert select("day(date), rule", "findings", "site = 'c.example'") == [(1, "error-page"), (31, "down")]


def test_the_manuals_queries_give_the_right_answers(cli):
    fill(cli)
    export(cli, "--format", "parquet")
    views, share, colors, _ = blocks("docs/export.md", "sql")
    database = duckdb.connect().execute(views)
    assert database.execute(share).fetchall() == [("2020-01", 2, 0.5), ("2020-02", 2, 1.0)]
    assert database.execute(colors).fetchall() == [("#112233", 2, 2), ("#ff0000", 1, 1)]


def test_the_athena_columns_are_those_of_every_file(cli):
    history = open_history()
    history.save(failed_report(), JANUARY)
    history.save(report(), FEBRUARY)
    export(cli, "--format", "parquet")
    declared = dict(re.findall(r"\| `(\w+)` \| `(site string.*)` \|", (ROOT / "docs/export.md").read_text()))
    declared["sites"] = blocks("docs/export.md", "sql")[-1].split("(")[1].split(")")[0]
    types = {"string": "string", "int64": "bigint", "double": "double", "bool": "boolean", "date32[day]": "date"}
    assert declared.keys() == fixed_columns().keys()
    for table, columns in declared.items():
        written = [pyarrow.parquet.read_schema(path) for path in Path("out", table).glob("*/*")]
        expected = re.findall(r"(\w+)`? (\w+)", columns)
        assert [[(each.name, types[str(each.type)]) for each in schema] for schema in written] == [expected] * 2
    assert pyarrow.parquet.read_table("out/sites")["date"].to_pylist() == [JANUARY, FEBRUARY]


def test_a_phones_days_are_rows_of_their_own(cli):
    cli("sites", "add", "a.example", "--mobile", "--group", "Acme")
    history = open_history()
    for day, look in [(JANUARY, {"jquery": "3.6.0"}), (FEBRUARY, {"jquery": "3.7.1"}), (LATER, ERROR_PAGE)]:
        history.save(report("a.example"), day)
        history.save(replace(report("a.example", **look), profile="mobile"), day)
    export(cli, "--group", "acme", "--format", "parquet")
    assert select('site, profile, "group", status', "sites", f"date = '{LATER}'") == [
        ("a.example", "desktop", "Acme", "ok"),
        ("a.example", "mobile", "Acme", "wrong_page"),
    ]
    for table in ("technologies", "changes", "findings"):
        assert select("DISTINCT site, profile", table) == [("a.example", "mobile")]


def test_text_stays_text(cli):
    fill(cli)
    export(cli)
    row = next(csv.DictReader(Path(f"out/sites/date={JANUARY}/part-0.csv").read_text().splitlines()))
    names = ("title", "Owner", "list_Status", "list_date", "date")
    assert [row[name] for name in names] == [f"'{FORMULA}", "'=1+1", "gold", "007", JANUARY]


def test_parquet_takes_any_text_in_several_row_groups(monkeypatch):
    monkeypatch.setattr(formats, "_ROWS_IN_GROUP", 2)
    table = formats.ParquetFile(file := io.BytesIO(), {"name": "text"}, JANUARY)
    for text in (FORMULA, "a\nb\x1b", "", None, "\ud83d"):
        table.write([(text,)])
    table.finish()
    assert pyarrow.parquet.ParquetFile(file).read()["name"].to_pylist() == [FORMULA, "a\nb\x1b", "", None, "?"]


@given(st.lists(st.sampled_from(["site", "SITE", "list_site", "List_Site", "date", "a", "A"]), unique=True))
def test_a_lists_column_never_takes_anothers_place(headings):
    schema = Schema(headings)
    names = [name.casefold() for name in ("date", *schema.tables["sites"])]
    assert len(names) == len(set(names)) == 1 + len(fixed_columns()["sites"]) + len(set(map(str.lower, headings)))


@each_format
def test_days_are_added_and_the_earlier_ones_gain_a_new_column(kind, cli):
    fill(cli)
    export(cli, "--format", kind)
    before = {path: path.stat().st_ino for path in Path("out/colors").glob("*/*")}
    open_store().days.delete_before(FEBRUARY)
    cli("sites", "import", "-", input='url,Owner,"Sector, wide"\na.example,,Food')
    open_history().save(report("a.example"), LATER)
    assert export(cli).stdout == "Exported 1 day to out; it had 1 already\n"
    assert {path: path.stat().st_ino for path in before} == before
    rows = select('day(date), list_Status, Owner IS NULL, "Sector, wide"', "sites", "site = 'a.example'")
    assert rows == [(1, "gold", False, None), (2, "gold", True, "Food"), (31, "gold", False, None)]
    assert export(cli, "--since", FEBRUARY, "--until", FEBRUARY).stdout == "Exported 1 day to out\n"
    assert len(select("*", "sites")) == 7


@each_format
def test_each_copy_of_a_library_is_a_row_and_an_export_without_files_gains_their_column(kind, cli, monkeypatch):
    open_history().save(report("a.example", jquery="3.6.0"), JANUARY)
    with monkeypatch.context() as earlier:
        columns = fixed_columns()
        del columns["technologies"]["resource"]
        earlier.setattr("sitegauge.exporting.schema.fixed_columns", lambda: dict(columns))
        earlier.setitem(MEASUREMENTS, "technologies", ("technologies", lambda _: [("jQuery", "3.6.0", None, 100)]))
        export(cli, "--format", kind)
    old_copy = '<p>Hello<script>f={jquery:"1.12.4",length:0}</script>'
    open_history().save(report("a.example", jquery="3.7.1", body=old_copy), FEBRUARY)
    export(cli)
    assert select("version, resource", "technologies") == [
        ("1.12.4", "https://a.example/"),
        ("3.6.0", None),
        ("3.7.1", "https://a.example/app.js"),
    ]


def test_a_day_that_was_under_way_is_written_again(cli, monkeypatch):
    monkeypatch.setattr(clock, "today", lambda: JANUARY)
    open_history().save(report("a.example"), JANUARY)
    export(cli)
    open_history().save(report("b.example"), JANUARY)
    monkeypatch.setattr(clock, "today", lambda: FEBRUARY)
    export(cli)
    assert select("site", "sites") == [("a.example",), ("b.example",)]
    assert export(cli).stdout == "Exported 0 days to out; it had 1 already\n"


def test_a_removed_site_keeps_its_labels_and_its_findings_end_with_its_days(cli):
    fill(cli)
    cli("sites", "remove", "a.example", "c.example")
    open_history().save(report("b.example", jquery="3.7.1"), LATER)
    export(cli)
    assert select('DISTINCT "group", list_Status', "sites", "site = 'a.example'") == [("Acme", "gold")]
    assert select("max(date)", "findings") == [(date(2020, 2, 1),)]


def test_a_groups_export_has_nothing_of_other_groups(cli):
    fill(cli)
    export(cli, "--group", "birch")
    export(cli, "--since", JANUARY)
    everything = b"".join(files().values())
    assert [word in everything for word in (b"b.example", b"a.example", b"c.example", b"Owner")] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--group", "Acne"], "There is no group 'Acne'"),
        (["--format", "parquet"], "sitegauge[parquet]"),
        (["--since", FEBRUARY, "--until", JANUARY], "is after --until"),
        (["--since", "0001-01-01", "--until", "2019-01-01"], "No day is stored from 0001-01-01 up to 2019-01-01"),
        (["--since", "9999-01-01"], "No day is stored"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(options, cause, cli, monkeypatch):
    fill(cli)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = cli("export", "out", *options)
    assert (result.exit_code, cause in result.stderr, files()) == (2, True, {})


def test_a_folder_holds_one_format_and_group_and_has_one_writer(cli):
    fill(cli)
    export(cli)
    before = files()
    assert "holds an export as csv" in cli("export", "out", "--format", "parquet").stderr
    assert "holds an export of all sites" in cli("export", "out", "--group", "Acme").stderr
    with Path("out/.lock").open("ab") as held:
        assert lock(held)
        assert "Another export is writing" in cli("export", "out").stderr
    assert files() == before
    Path("out/export.json").write_text("[]")
    assert "export.json is damaged" in cli("export", "out").stderr


@each_format
@pytest.mark.filterwarnings("error")
def test_a_full_disk_leaves_the_earlier_files_and_no_half_written_one(kind, cli):
    fill(cli)
    export(cli, "--format", kind, "--until", JANUARY)
    before = files()
    Path("out/.drafts").mkdir()
    Path("out/.drafts/headers").symlink_to("/dev/full")
    result = cli("export", "out", "--since", JANUARY)
    assert (result.exit_code, "out cannot be written: No space left on device" in result.stderr) == (2, True)
    assert files() == before
    assert export(cli).stdout == "Exported 1 day to out; it had 1 already\n"


def test_a_lost_value_is_told_and_its_site_does_not_count_as_measured(cli):
    fill(cli)
    store = open_store()
    store.blobs.delete(store.days.read("a.example", JANUARY)["technologies"].blob)
    result = cli("export", "out")
    assert (result.exit_code, f"technologies of a.example on {JANUARY}" in result.stderr) == (1, True)
    assert select("status, technology_count", "sites", f"site = 'a.example' AND date = '{JANUARY}'") == [
        ("partial", None)
    ]


def test_the_route_gives_the_commands_files_under_its_role(store, cli):
    fill(cli)
    export(cli, "--group", "Acme")
    for table in fixed_columns():
        answer = invoke("api.http", gateway_event(f"/api/v1/export/{table}", date=FEBRUARY, group="Acme"))
        assert answer["body"].encode() == Path(f"out/{table}/date={FEBRUARY}/part-0.csv").read_bytes()
        assert f"{table}-{FEBRUARY}.csv" in answer["headers"]["content-disposition"]
    for table, query in [("sites", {"group": "Acne"}), ("sites", {"date": "soon"}), ("colours", {})]:
        assert invoke("api.http", gateway_event(f"/api/v1/export/{table}", **query))["statusCode"] == 400
