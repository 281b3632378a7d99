"""Bedside scores, interventions, blind wards and shadow mode, as a nurse meets them."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from browser import AXE, PHONE, WALL, bar, browser, button, faults_of, go, headline, main, webcam
from painwatch.demo import CLIPS
from painwatch.times import iso, now
from scripted import calm, grimace
from support import eventually, ffmpeg, play, streaming


@pytest.fixture
def stay(client):
    client.put("/v1/beds/a", json={"ward": "east"})
    return client.make("/v1/beds/a/admit", patient="P-1")["stay"]["id"]


def number(page, score):
    return page.get_by_role("dialog").get_by_role("button", name=str(score), exact=True)


def enter(page, score):
    button(main(page), "Score Bed a").click()
    number(page, score).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def scores(client, **query):
    entries = client.items("/v1/beds/a/assessments", **query)
    return sorted((entry["by"], entry["scale"], entry["score"]) for entry in entries)


def footer(page):
    return page.get_by_role("contentinfo")


def make_overdue(client, bed="a"):
    time = iso(now() - timedelta(minutes=40))
    client.make(f"/v1/beds/{bed}/interventions", what="Turned", time=time, reassess_minutes=30)


@pytest.mark.usefixtures("stay")
def test_two_nurses_score_at_once_and_one_corrects_a_slip(client, nurse):
    client.put("/v1/wards/east", json={"scale": "BPS"}).raise_for_status()
    ana, ben = nurse("Ana"), nurse("Ben", "bed/a")
    for page in (ana, ben):
        button(page, "Score Bed a").click()
        expect(page.get_by_role("dialog")).to_contain_text("P-1 in Bed a")
    expect(ana.locator(".pad button")).to_have_text([str(score) for score in range(3, 13)])
    button(ben, "CPOT").click()
    number(ana, 12).click()
    expect(footer(ana)).to_contain_text("BPS 12 is saved for P-1 in Bed a")
    enter(ana, 4)
    number(ben, 2).click()

    expect(main(ben)).to_contain_text("Last score: CPOT 2")
    expect(main(ben).get_by_role("row").filter(has_text="Replaced")).to_contain_text("BPS 12")
    assert scores(client) == [("Ana", "BPS", 4), ("Ana", "BPS", 12), ("Ben", "CPOT", 2)]


@pytest.mark.usefixtures("stay")
def test_double_taps_enter_one_score_and_hit_nothing_else(client, nurse):
    def tap_twice(target):
        expect(target).to_be_enabled()
        box = target.bounding_box()
        for _ in range(2):
            page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    client.put("/v1/beds/b", json={"ward": "east"})
    client.put("/v1/beds/c", json={"ward": "east"})
    page = nurse(viewport=PHONE, has_touch=True)
    tap_twice(button(page, "Score Bed a"))
    tap_twice(number(page, 1))
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(headline(page, "a")).to_be_visible()
    assert scores(client) == [("Ana", "NRS", 1)]


def test_a_score_outlasts_a_wrong_time_a_lost_server_and_a_change_of_patient(client, nurse, stay):
    page = nurse(timezone_id="UTC")
    dialog = page.get_by_role("dialog")
    button(page, "Score Bed a").click()
    page.get_by_text("Add a note").click()
    page.get_by_label("Note").fill("on turning")
    page.get_by_label("Earlier time").fill(f"{now() + timedelta(hours=1):%H:%M}")
    number(page, 5).click()
    expect(dialog).to_contain_text("not in the future")

    page.get_by_label("Earlier time").fill(f"{now() - timedelta(minutes=10):%H:%M}")
    page.route("**/assessments?*", lambda route: route.abort(), times=1)
    number(page, 5).click()
    expect(dialog).to_contain_text("The server does not answer")

    client.make("/v1/beds/a/discharge")
    client.make("/v1/beds/a/admit", patient="P-2")
    expect(dialog).to_contain_text("P-1 has left this bed")
    number(page, 5).click()
    expect(footer(page)).to_contain_text("is saved for P-1")
    assert scores(client) == []
    (entry,) = client.items("/v1/beds/a/assessments", stay=stay)
    assert entry["note"] == "on turning" and entry["time"] < entry["recorded_at"]


@pytest.mark.usefixtures("stay")
def test_a_blind_ward_shows_the_estimate_only_after_a_score(client, nurse):
    client.put("/v1/wards/east", json={"blind": True}).raise_for_status()
    page = nurse()
    with streaming("a", calm, client.url):
        expect(headline(page, "a")).to_have_text("Estimate hidden")
        go(page, "bed/a")
        expect(main(page)).to_contain_text("hidden until a score is entered")
        expect(main(page)).not_to_contain_text("No pain")
        enter(page, 0)
        expect(footer(page)).to_contain_text("as a blind score")
        expect(main(page)).to_contain_text("No pain seen")
        expect(main(page)).to_contain_text("NRS 0, blind")
        expect(main(page)).not_to_contain_text("hidden until a score is entered")


@pytest.mark.slow
def test_a_camera_in_a_blind_ward_shows_that_it_watches(real_models, client, tmp_path):
    client.put("/v1/beds/a", json={"ward": "east"})
    client.make("/v1/beds/a/admit")
    client.put("/v1/wards/east", json={"blind": True}).raise_for_status()
    film = tmp_path / "webcam.y4m"
    ffmpeg("-i", CLIPS / "resting.mp4", film)
    with browser(*webcam(film)) as device:
        page = device(client.url, client.token("camera", bed="a"))
        expect(main(page)).to_contain_text("The face is in view. This ward hides the estimate")
        expect(main(page)).not_to_contain_text("VAS")


@pytest.mark.usefixtures("stay")
def test_an_overdue_reassessment_is_silent_and_leads_to_the_score_that_clears_it(client, nurse):
    page = nurse(place="bed/a", timezone_id="UTC")
    button(page, "Intervention").click()
    button(page, "Save the intervention").click()
    expect(page.get_by_role("dialog")).to_contain_text("Choose what was done")
    button(page, "Analgesic given").click()
    button(page, "15 min").click()
    page.get_by_label("Earlier time").fill(f"{now() - timedelta(minutes=20):%H:%M}")
    with streaming("a", calm, client.url):
        button(page, "Save the intervention").click()
        expect(main(page)).to_contain_text("Reassessment overdue by")
        go(page, "")
        expect(page.locator("[data-bed='a']")).to_contain_text("Reassess now")
        go(page, "alarms")
        button(footer(page), "Score Bed a").click()
        number(page, 2).click()
        expect(footer(page)).not_to_contain_text("overdue")
        assert page.evaluate("pulses") == []
    go(page, "bed/a")
    expect(main(page).get_by_role("row").filter(has_text="Done at")).to_contain_text("NRS 2")


@pytest.mark.usefixtures("stay")
def test_a_shadow_bed_says_so_everywhere_and_its_alarm_takes_only_a_verdict(client, nurse):
    client.put("/v1/beds/a", json={"mode": "shadow"})
    page = nurse()
    expect(page.locator("[data-bed='a']")).to_contain_text("Will not alarm")
    expect(bar(page)).to_contain_text("No bed on this screen will alarm")
    client.put("/v1/beds/b", json={"ward": "east"})
    expect(bar(page)).to_contain_text("Bed a will not alarm")
    go(page, "bed/a")
    expect(main(page)).to_contain_text("this bed will not alarm")

    with client.socket("a") as stream:
        play(stream, grimace, seconds=1)
    alarm = eventually(lambda: client.alarms(shadow=True, kind="pain"))[0]
    go(page, f"alarm/{alarm['id']}")
    expect(main(page)).to_contain_text("it reached nobody")
    expect(footer(page)).to_contain_text("Shadow mode: Bed a will not alarm")
    expect(main(page).get_by_role("button")).to_have_text(["Show the face", "Save"])
    expect(page.get_by_label("Your score")).to_have_count(0)
    page.get_by_label("Was the patient in pain?").select_option("true_alarm")
    button(main(page), "Save").click()
    eventually(lambda: client.alarms(shadow=True, judged=True))
    assert page.evaluate("pulses") == []


@pytest.mark.slow
@pytest.mark.usefixtures("stay")
def test_36_shadow_beds_with_score_buttons_fit_a_wall(client, nurse, device):
    for bed in range(35):
        client.put(f"/v1/beds/{bed}", json={"ward": "east"})
        client.make(f"/v1/beds/{bed}/admit")
    client.put("/v1/wards/east", json={"mode": "shadow"}).raise_for_status()
    make_overdue(client)
    page = nurse(viewport=WALL)
    expect(main(page).get_by_text("Will not alarm")).to_have_count(36)
    expect(page.locator(".tile").last).to_be_in_viewport(ratio=1)
    assert page.locator(".tile > a").last.evaluate("a => a.scrollHeight <= a.clientHeight")
    wall = device(client.url, client.token("dashboard"), viewport=WALL)
    expect(footer(wall)).to_contain_text("Reassessment overdue: Bed a")
    expect(button(wall, "Score")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize(("viewport", "colours"), [(PHONE, "light"), (WALL, "dark")])
@pytest.mark.usefixtures("stay")
def test_these_states_pass_axe(client, nurse, viewport, colours):
    def check():
        page.wait_for_timeout(1000)
        assert faults_of(page) == []

    client.put("/v1/wards/east", json={"mode": "shadow", "blind": True}).raise_for_status()
    make_overdue(client)
    page = nurse(script=AXE.read_text(encoding="utf-8"), viewport=viewport, color_scheme=colours)
    with streaming("a", calm, client.url):
        expect(headline(page, "a")).to_have_text("Estimate hidden")
        check()
        go(page, "bed/a")
        check()
        button(page, "Intervention").click()
        check()
        page.keyboard.press("Escape")
        button(page, "Score Bed a").click()
        page.get_by_text("Add a note").click()
        check()
        number(page, 3).click()
        expect(main(page)).to_contain_text("NRS 3, blind")
        check()


@pytest.mark.usefixtures("stay")
def test_a_score_on_the_wrong_bed_is_taken_back_by_its_author(client, nurse):
    make_overdue(client)
    ana, ben = nurse("Ana", "bed/a"), nurse("Ben", "bed/a")
    enter(ana, 9)
    expect(main(ben)).to_contain_text("NRS 9")
    button(ana, "Take back NRS 9").click()
    expect(button(ben, "Take back NRS 9")).to_have_count(0)
    button(ana, "Take it back").click()
    for page in (ana, ben):
        expect(main(page)).to_contain_text("Taken back by Ana")
        expect(main(page)).to_contain_text("Reassessment overdue")
