"""The ward lead's pages: ward settings, handover, review, report and tuning."""

from contextlib import closing
from datetime import timedelta

import pytest
from playwright.sync_api import expect

import pilot_ward
from browser import AXE, PHONE, bar, button, faults_of, fill_in, go, main
from painwatch.settings import Settings
from painwatch.store.database import Database
from painwatch.times import iso, now
from scripted import grimace
from support import ADMIN, eventually, play

pytestmark = pytest.mark.slow


def shadow_alarms(client):
    return client.alarms(shadow=True, kind="pain")


def raise_in_shadow(client, beds, **settings):
    for bed in beds:
        client.put(f"/v1/beds/{bed}", json={"mode": "shadow", **settings}).raise_for_status()
        with client.socket(bed) as stream:
            play(stream, grimace, seconds=1)
    eventually(lambda: len(shadow_alarms(client)) == len(beds))


def verdicts(client):
    return {alarm["bed"]: alarm["verdict"] for alarm in shadow_alarms(client) if alarm["verdict"]}


def press(page, key, name):
    expect(button(main(page), name)).to_be_enabled()
    page.keyboard.press(key)


def test_two_admins_set_up_a_ward_and_neither_undoes_the_other(client, device):
    for bed in "ab":
        client.put(f"/v1/beds/{bed}", json={"ward": "east"})
    page = device(client.url, ADMIN, "setup/wards", timezone_id="Asia/Tokyo")
    page.get_by_label("Shifts start at").fill("7, 25:00")
    button(page, "Save").click()
    expect(main(page).get_by_role("alert")).to_contain_text("“25:00” is not a time")

    colleague = device(client.url, ADMIN, "setup")
    fill_in(colleague, "Shadow mode for Bed a", "Stop its alarms")
    expect(colleague.get_by_role("row", name="Bed a")).to_contain_text("No: shadow mode")
    client.put("/v1/wards/east", json={"scale": "CPOT"})
    page.get_by_label("Shifts start at").fill("7, 19")
    button(page, "Use this browser's").click()
    button(page, "Save").click()
    expect(page.get_by_text("The settings of east are saved")).to_be_visible()
    expect(main(page)).to_contain_text("1 of 2 beds will not alarm: Bed a")
    ward = client.get("/v1/wards/east").json()
    assert ward["shifts"] == ["07:00", "19:00"]
    assert (ward["time_zone"], ward["scale"]) == ("Asia/Tokyo", "CPOT")

    button(page, "Put the ward in shadow mode").click()
    expect(page.get_by_role("dialog")).to_contain_text("No bed of this ward will alarm")
    button(page, "Stop the alarms of 2 beds").click()
    expect(main(page)).to_contain_text("Shadow mode: no bed of this ward will alarm")
    fill_in(page, "Store no pictures", "Delete the pictures")
    expect(main(page)).to_contain_text("No pictures are stored")
    go(page, "setup/audit")
    expect(main(page)).to_contain_text("Ward east · no pictures stored")


def test_a_handover_is_fetched_once_and_prints_alone_in_black_on_white(client, nurse):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit", patient="P-1")
    earlier = iso(now() - timedelta(minutes=10))
    client.make("/v1/beds/a/interventions", what="Morphine", time=earlier, reassess_minutes=5)
    page = nurse(place="handover", color_scheme="dark")
    expect(main(page)).to_contain_text("Overdue: reassess after Morphine")
    expect(main(page)).to_contain_text("Not known The face was not seen")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    page.pdf(format="A4")
    page.emulate_media(media="print")
    expect(page.get_by_text("Printed")).to_be_visible()
    expect(bar(page)).to_be_hidden()
    expect(page.get_by_role("heading", level=1)).to_have_css("color", "rgb(0, 0, 0)")
    page.emulate_media(media="screen")
    assert len(client.items("/v1/audit", action="export")) == 1

    expect(button(page, "Next shift")).to_be_disabled()
    button(page, "Previous shift").click()
    expect(main(page)).to_contain_text("No patient was here in this shift")
    button(page, "Next shift").click()
    expect(main(page)).to_contain_text("P-1")


def test_two_nurses_review_one_queue_and_the_first_verdict_stands(client, nurse):
    raise_in_shadow(client, "abc")
    client.raise_alarm("live")
    ana = nurse("Ana", "pilot")
    ben = nurse("Ben", "pilot")
    for page in (ana, ben):
        expect(main(page).get_by_role("heading", name="Bed c")).to_be_visible()
        expect(page.get_by_alt_text("The face that raised the alarm")).to_be_visible()
        expect(main(page)).to_contain_text("3 left")
    expect(ana.get_by_role("link", name="Tuning")).to_have_count(0)

    button(main(ana), "False").dblclick()
    expect(main(ana)).to_contain_text("2 left")
    ben.keyboard.press("t")
    expect(ben.get_by_text("Ana has just marked it as a false alarm")).to_be_visible()
    assert verdicts(client) == {"c": "false_alarm"}

    press(ana, "u", "Undo")
    expect(main(ana).get_by_role("heading", name="Bed c")).to_be_visible()
    assert verdicts(client) == {}
    for key, then in (("t", "Bed b"), ("s", "Bed a"), ("f", "You have skipped 1 alarm")):
        press(ana, key, "True")
        expect(main(ana).get_by_role("heading", name=then)).to_be_visible()
    assert verdicts(client) == {"c": "true_alarm", "a": "false_alarm"}
    assert client.alarms(bed="live", kind="pain")[0]["acknowledged_at"] is None


def test_a_blind_wards_queue_does_not_give_away_a_recent_alarm(client, nurse):
    client.put("/v1/wards/east", json={"blind": True})
    raise_in_shadow(client, "a", ward="east")
    expect(main(nurse(place="pilot"))).to_contain_text("No alarm waits for a verdict")


@pytest.fixture
def simulated():
    with closing(Database(Settings())) as database:
        plan = pilot_ward.Plan(beds=6, hours=2, mode="shadow")
        pilot_ward.fill(database, plan, int(now().timestamp()) - 3600)


@pytest.mark.usefixtures("simulated")
def test_a_lead_reads_the_report_and_tunes_while_a_colleague_follows(client, device):
    axe = AXE.read_text(encoding="utf-8")
    page = device(client.url, ADMIN, "pilot/report", script=axe, viewport=PHONE)
    expect(main(page)).to_contain_text("Agreement with NRS: blind scores")
    assert faults_of(page) == []
    with page.expect_download() as download:
        button(page, "Download as CSV").click()
    assert download.value.path().stat().st_size > 0

    colleague = device(client.url, ADMIN, "pilot/tuning")
    go(page, "pilot/tuning")
    expect(button(page, "Start a replay")).to_be_visible()
    today = page.get_by_label("To", exact=True).input_value()
    page.get_by_label("To", exact=True).fill("2020-01-01")
    button(page, "Start a replay").click()
    expect(main(page).get_by_role("alert")).to_contain_text("cannot be before the first")
    page.get_by_label("To", exact=True).fill(today)
    button(page, "Start a replay").dblclick()
    for each in (page, colleague):
        expect(main(each)).to_contain_text("The replay passes its own check", timeout=90_000)
    assert faults_of(page) == []

    button(page, "Apply Sensitivity 0.1").click()
    expect(page.get_by_role("dialog")).to_contain_text("This catches less pain")
    button(page, "Apply to the ward").dblclick()
    expect(main(page)).to_contain_text("Applied")
    assert {bed["sensitivity"] for bed in client.items("/v1/beds")} == {0.1}
    fill_in(colleague, "Undo", "Undo it")
    expect(main(page)).to_contain_text("Undone by")
    assert {bed["sensitivity"] for bed in client.items("/v1/beds")} == {0.5}
