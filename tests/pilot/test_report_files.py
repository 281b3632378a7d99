"""The report as HTML and CSV, from the server and from `painwatch report`."""

import csv
import io
import json
import subprocess
import sys
from base64 import b64decode
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from pydantic import SecretStr
from typer.testing import CliRunner

import pilot_ward
from painwatch.cli.main import app
from painwatch.pilot import report_csv, report_html, report_words
from painwatch.pilot.report import OfBed, OfDay, Report
from painwatch.settings import Settings
from painwatch.store import schema
from painwatch.store.database import Database
from support import bearer

END = datetime(2026, 7, 1, 0, 0, tzinfo=UTC)
RANGE = ("--since", "2026-06-30", "--until", "2026-07-01")
HOSTILE = ["<b>", "=1+1", "$x$", "$\\x$", '"><script>', "007", "病床 1", "{{ 7*7 }}"]


class Page(HTMLParser):
    """An HTML file's text, tags and plots."""

    def __init__(self, html):
        super().__init__()
        self.tags = set()
        self.attributes = set()
        self.plots = []
        self._texts = []
        self.feed(html)
        self.text = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        if source := dict(attributes).get("src"):
            assert source.startswith("data:image/svg+xml;base64,")
            self.plots.append(b64decode(source.partition(",")[2]).decode())
            ElementTree.fromstring(self.plots[-1])

    def handle_data(self, text):
        self._texts.append(text)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def report(*arguments):
    return CliRunner().invoke(app, ["report", *map(str, arguments)])


def refusal(*arguments):
    result = report(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    return line


@pytest.fixture(scope="module")
def ward_url(tmp_path_factory):
    """A live ward that has enough NRS scores for figures, and too few on CPOT."""
    url = f"sqlite:///{tmp_path_factory.mktemp('ward') / 'ward.db'}"
    plan = pilot_ward.Plan(beds=9, hours=2)
    with closing(Database(Settings(database_url=SecretStr(url)))) as database:
        pilot_ward.fill(database, plan, int(END.timestamp()))
    return url


@pytest.fixture
def ward(ward_url, monkeypatch, tmp_path):
    monkeypatch.setenv("PAINWATCH_DATABASE_URL", ward_url)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def made(ward, tmp_path):
    """The JSON, the HTML and the CSV of one run."""
    result = report("--ward", pilot_ward.WARD, *RANGE, "--json", "--out", "june.html")
    html, table = ((tmp_path / name).read_text("utf-8") for name in ("june.html", "june.csv"))
    return json.loads(result.stdout), html, table


def test_the_csv_has_every_figure_of_the_json(made):
    figures, _, table = made
    rows = rows_of(table)

    def of(table, **keys):
        wanted = {"table": table} | {name: str(value) for name, value in keys.items()}
        found = {}
        for row in rows:
            if wanted.items() <= row.items():
                assert row["figure"] not in found
                numbers = {n: float(row[n]) for n in ("value", "low", "high") if row[n]}
                found[row["figure"]] = numbers if row["low"] else numbers.get("value")
        return found

    totals = {name: value for name, value in figures.items() if isinstance(value, int | float)}
    for name, interval in figures["intervals"].items():
        totals[name] = {"value": totals[name], **interval}
    assert of("total") == totals
    assert of("time_to_answer") == figures["time_to_answer"]
    for cause, count in figures["technical_alarms"].items():
        assert of("technical_alarms", cause=cause) == {"alarms": count}
    for name, key in (("beds", "bed"), ("hours", "hour"), ("days", "day")):
        for each in figures[name]:
            assert of(name, **{key: each.pop(key)}) == each
    for each in figures["agreement"]:
        group = {"scale": each.pop("scale"), "blind": each.pop("blind")}
        for index, point in enumerate(each.pop("roc")):
            assert list(of("roc", point=index, **group).values()) == point
        for at_score in each.pop("by_score"):
            assert of("by_score", score=at_score.pop("score"), **group) == at_score
        assert (each.pop("too_little") or "") in {row["note"] for row in rows}
        assert of("agreement", **group) == each
    assert {row["since"] for row in rows} == {"2026-06-30 00:00:00+01:00"}


def test_the_html_shows_the_figures_of_the_json(made):
    figures, html, _ = made
    page = Page(html)

    def shown(name, value, interval, style):
        low, high = (format(interval[end], style) for end in ("low", "high"))
        return f"{name} {value:{style}} 95% interval {low} to {high}"

    expected = ["2026-06-30 00:00 to 2026-07-02 00:00, Europe/Lisbon"]
    expected.append(f"Pain alarms {figures['alarms']} 0 in shadow mode")
    expected.append(f"Judged by nobody {figures['unjudged_share']:.1%}")
    expected.append(f"Answered {figures['time_to_answer']['answered']} Not answered 0")
    expected.append(f"Face out of sight {figures['technical_alarms']['face_out_of_sight']} ")
    for name, key, style in (
        ("Share of time seen", "share_seen", ".1%"),
        ("Alarms a bed-day", "alarms_per_bed_day", ".2f"),
        ("True, of those judged", "true_share", ".1%"),
    ):
        expected.append(shown(name, figures[key], figures["intervals"][key], style))
    for bed in figures["beds"]:
        alarms = f"{bed['alarms']} {bed['alarms_per_bed_day']:.2f}"
        expected.append(f"{bed['bed']} {bed['bed_days']:.2f} {alarms} {bed['share_seen']:.1%}")
    styles = {"sensitivity": ".1%", "specificity": ".1%", "auc": ".2f", "rank_correlation": ".2f"}
    for each in figures["agreement"]:
        expected.append(each["too_little"] or "")
        if each["unseen"]:
            expected.append(f"no estimate: {each['unseen']} ({each['unseen_in_pain']} with pain)")
        for key, style in styles.items():
            if each[key]:
                expected.append(shown(key.replace("_", " "), each[key]["value"], each[key], style))
    assert [text for text in expected if text.lower() not in page.text.lower()] == []
    assert any(each["too_little"] for each in figures["agreement"])
    assert any(each["sensitivity"] or each["specificity"] for each in figures["agreement"])
    for warning in ("not a certified medical device", "not ground truth", "understate sensitivity"):
        assert warning in page.text


def test_the_files_hold_no_patient_and_ask_for_nothing(made):
    _, html, table = made
    page = Page(html)
    assert "SIMULATED-" not in "".join([html, table, *page.plots])
    assert not page.tags & {"script", "link", "iframe", "object"}
    assert page.attributes <= {
        "lang", "charset", "name", "content", "http-equiv", "class", "style", "src", "alt",
    }  # fmt: skip
    assert "url(" not in html


def test_a_year_of_300_beds_with_all_figures_or_only_some_is_drawn(made):
    small = Report(**made[0])
    coverage = small.beds[0].model_dump(exclude={"bed"})
    figure = {"value": 0.75, "low": 0.5, "high": 0.875}
    whole = made[0]["agreement"][0] | {"too_little": None, "roc": [(0, 0), (0.2, 0.7), (1, 1)]}
    whole |= dict.fromkeys(("sensitivity", "specificity", "auc", "rank_correlation"), figure)
    partial = whole | {"too_little": "Too few.", "sensitivity": None, "auc": None, "roc": []}
    days = [date(2026, 1, 1) + timedelta(days=n) for n in range(365) if n % 50]
    changes = {
        "beds": [OfBed(bed=f"B{number}", **coverage) for number in range(300)],
        "days": [OfDay(day=day, **coverage) for day in days],
        "agreement": [whole, partial],
    }
    large = Report(**made[0] | changes)
    page = Page(report_html.render(large))
    assert len(page.plots) == 2 + 2 + 1
    assert "AUC 0.75 95% interval 0.50 to 0.88 Rank correlation 0.75" in page.text
    assert "Sensitivity too little data Specificity 75.0%" in page.text
    assert "B299" in page.text
    assert len([row for row in rows_of(report_csv.render(large)) if row["table"] == "roc"]) == 6


def test_a_share_near_its_end_is_not_rounded_to_it():
    shown = [report_words.percent(share) for share in (0, 0.0001, 0.9999, 1)]
    assert shown == ["0.0%", "0.1%", "99.9%", "100.0%"]


def test_the_server_gives_both_files_with_names_as_text(client):
    for number, bed in enumerate(HOSTILE):
        client.put(f"/v1/beds/{bed}", json={"ward": "=<b>$w$"}).raise_for_status()
        client.make(f"/v1/beds/{bed}/admit", patient=f"MRN-{number}")
    client.make("/v1/beds/007/assessments", scale="NRS", score=5, note="MRN-5 groans")
    client.put("/v1/beds/elsewhere", json={"ward": "west"})
    client.make("/v1/beds/elsewhere/admit")
    reader = bearer(client.token("dashboard", wards=["=<b>$w$"]))

    texts = {}
    for format in ("html", "csv"):
        url = f"/v1/report.{format}"
        response = client.get(url, params={"ward": "=<b>$w$"}, headers=reader)
        assert response.headers["content-type"] == f"text/{format}; charset=utf-8"
        assert response.headers["content-disposition"] == f'attachment; filename="report.{format}"'
        assert response.headers["cache-control"] == "no-store"
        assert "MRN" not in response.text
        assert "elsewhere" not in client.get(url, headers=reader).text
        assert client.get(f"{url}?ward=west", headers=reader).status_code == 404
        assert client.get(f"{url}?since=2199-01-01").status_code == 422
        texts[format] = response.text

    page = Page(texts["html"])
    assert [name for name in ("Ward =<b>$w$", *HOSTILE) if name not in page.text] == []
    assert "script" not in page.tags
    rows = rows_of(texts["csv"])
    assert {row["ward"] for row in rows} == {"'=<b>$w$"}
    assert {row["bed"] for row in rows} == {"", "'=1+1", *HOSTILE} - {"=1+1"}
    assert '"007"' in texts["csv"]

    printed = report("--ward", "=<b>$w$", "--json").stdout
    assert json.loads(printed)["patients"] == len(HOSTILE)


def test_the_command_prints_the_headline_and_writes_both_files(ward, tmp_path):
    result = report(*RANGE, "--zone", "asia/tokyo")
    assert result.exit_code == 0
    assert "Patients 9 Bed-days 0.75" in " ".join(result.stdout.split())
    assert "Europe/Lisbon, is used in place of Asia/Tokyo" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.csv", "report.html"]


def test_json_alone_writes_no_file(ward, tmp_path):
    assert json.loads(report(*RANGE, "--json").stdout)["patients"] == 9
    assert list(tmp_path.iterdir()) == []


def test_a_time_without_patients_says_so_in_place_of_figures(ward, tmp_path):
    result = report("--until", "2020-01-01", "--out", tmp_path)
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert (page.plots, "dl" in page.tags) == ([], False)
    for text in (result.stdout, page.text, (tmp_path / "report.csv").read_text("utf-8")):
        assert "No patient was in these beds" in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--ward north", "no ward 'north': the wards are 'Simulated'"),
        ("--since yesterday", "--since 'yesterday': give a date like"),
        ("--until 2026-02-30", "--until '2026-02-30': give a date like"),
        ("--since 2026-07-02 --until 2026-07-01", "the range is empty"),
        ("--since 2199-01-01", "begins in the future"),
        ("--zone Mars", "--zone 'Mars': a time zone is named like"),
        ("--out nowhere/a.html", "there is no folder nowhere"),
        ("--out a.csv", "ends in .html"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(ward, tmp_path, arguments, words):
    assert words in refusal(*arguments.split())
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_cannot_be_written_is_named(ward, tmp_path):
    (tmp_path / "report.csv").mkdir()
    assert "cannot write report.csv" in refusal()


@pytest.mark.own_database
def test_a_database_is_never_made_or_migrated(sqlite):
    assert "There is no database at" in refusal("--json")
    assert not (Settings().data_dir / "painwatch.db").exists()
    older = schema.known()[-2]
    with closing(Database(Settings(), migrate=False)) as database:
        assert "is empty" in refusal("--json")
        with database.write() as connection:
            schema.migrate(connection, older)
        assert "of an older release" in refusal("--json")
        assert database.schema() == older


def test_matplotlib_is_imported_only_to_draw():
    code = (
        "import sys, painwatch.cli.main, painwatch.api.app; sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
