"""The ward, the alarm bar and an alarm's page."""

import re

import pytest
from playwright.sync_api import expect

from browser import PHONE, WALL, bar, browser, button, go, headline, main
from scripted import calm, grimace
from support import ADMIN, eventually, served, streaming


def test_an_alarm_sounds_and_a_colleague_sees_its_answer_and_findings(client, nurse):
    bed, note = "<img src=x>", "<b>turned her</b>"
    ana = nurse("Ana")
    alarm = client.raise_alarm(bed)
    ben = nurse("Ben", f"alarm/{alarm['id']}")
    expect(headline(ana, bed)).to_have_text(re.compile("(Moderate|Severe) pain"))
    eventually(lambda: ana.evaluate("pulses")[:3] == [523] * 3)
    expect(main(ben)).to_contain_text("brows lowered", ignore_case=True)
    button(ben, "Show the face").click()
    expect(main(ben).locator("img")).to_be_visible()
    ben.get_by_label("Note").fill("half typed")

    expect(button(bar(ana), "Acknowledge")).to_be_enabled()
    button(bar(ana), "Acknowledge").press("Enter")
    ana.get_by_role("link", name="Add what you found").press("Enter")
    ana.get_by_label("Note").fill(note)
    ana.get_by_label("Your score").fill("17")
    button(main(ana), "Save").click()
    expect(main(ana).get_by_role("alert")).to_contain_text("0 to 10")
    ana.get_by_label("Your score").fill("7")
    button(main(ana), "Save").click()

    expect(main(ben)).to_contain_text(note)
    ben.reload()
    expect(ben.get_by_label("Note")).to_have_value("half typed")
    expect(ben.get_by_label("Your score")).to_have_value("")


@pytest.mark.parametrize("place", ["", "alarms"])
def test_a_double_tap_answers_one_patient(client, nurse, place):
    for bed in "ab":
        client.raise_alarm(bed)
    page = nurse(place=place, has_touch=True)
    acknowledge = button(main(page) if place else bar(page), "Acknowledge")
    expect(acknowledge).to_be_enabled()
    box = acknowledge.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    expect(bar(page).get_by_role("link").first).to_contain_text("Bed b")
    page.wait_for_timeout(1000)
    assert [alarm["bed"] for alarm in client.alarms(kind="pain", state="raised")] == ["b"]


def test_36_beds_fit_a_wall_in_natural_order(client, device):
    for bed in range(36, 0, -1):
        client.put(f"/v1/beds/{bed}", json={"ward": "east"})
    client.raise_alarm("36", ward="east")
    wall = device(client.url, client.token("dashboard"), viewport=WALL)
    expect(wall.locator(".tile h2")).to_have_text([str(bed) for bed in range(1, 37)])
    expect(wall.locator(".tile").last).to_be_in_viewport(ratio=1)
    expect(bar(wall)).to_contain_text("Bed 36")
    expect(bar(wall).get_by_role("button")).to_have_count(0)


def test_a_new_alarm_shows_on_a_scrolled_phone_and_in_a_seventh_tab(client, nurse):
    for bed in range(20):
        client.put(f"/v1/beds/{bed}", json={})
    first = nurse(viewport=PHONE)
    tabs = [first, *(first.context.new_page() for _ in range(6))]
    for tab in tabs[1:]:
        tab.goto(client.url)
    first.locator(".tile").last.scroll_into_view_if_needed()
    client.raise_alarm("0")
    expect(button(bar(first), "Acknowledge")).to_be_in_viewport(ratio=1)
    button(bar(tabs[-1]), "Acknowledge").click()
    for tab in tabs:
        expect(bar(tab)).to_contain_text("No pain alarm waits")


def test_a_bed_that_leaves_her_ward_does_not_stay_calm(client, nurse):
    client.put("/v1/beds/a", json={"ward": "east"})
    page = nurse(place="bed/a", wards=["east"])
    with streaming("a", calm, client.url):
        expect(main(page)).to_contain_text("No pain seen")
        client.put("/v1/beds/a", json={"ward": "west"})
        expect(main(page)).to_contain_text("not in your wards")
        go(page, "")
        expect(main(page)).to_contain_text("This login sees no beds")


def test_an_alarm_is_answered_while_the_database_is_down(client, nurse, outage):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit")
    page = nurse(place="alarms")
    with outage(), streaming("a", grimace, client.url):
        button(bar(page), "Acknowledge").click()
        expect(main(page)).to_contain_text("acknowledged by Ana · not stored yet")
    eventually(lambda: client.alarms(state="acknowledged"))


@pytest.mark.slow
def test_a_lost_server_sounds_on_every_screen_and_no_alarm_is_missed(device, tmp_path):
    with served(tmp_path) as (server, client):
        client.put("/v1/beds/a", json={})
        places = "", "bed/a", "alarms", "setup"
        ward, *others = pages = [device(client.url, ADMIN, place) for place in places]
        with streaming("a", calm, client.url):
            expect(headline(ward, "a")).to_have_text("No pain seen")
            server.kill()
        expect(headline(ward, "a")).to_have_text("Not known")
        for page in others:
            expect(bar(page)).to_contain_text("No contact since")
            expect(main(page)).not_to_contain_text(re.compile("No pain|Failed to fetch"))
        eventually(lambda: 311 in ward.evaluate("pulses"), 30)
    with served(tmp_path) as (_, elsewhere):
        elsewhere.raise_alarm("meanwhile")
    with served(tmp_path, client.base_url.port):
        for page in pages:
            expect(bar(page)).to_contain_text("Bed meanwhile")


def test_blocked_sound_is_said_and_reaches_nobody_until_a_tap(client):
    client.put("/v1/beds/a", json={})
    with browser(autoplay="document-user-activation-required") as device:
        page = device(client.url, client.token("nurse"))
        # Playwright's own queries count as a gesture, so the page is left to start by itself.
        page.wait_for_timeout(3000)
        assert not client.get("/v1/beds/a").json()["listening"]
        button(page, "Turn sound on").click()
        expect(page.get_by_text("Sound is off")).to_be_hidden()
        eventually(lambda: client.get("/v1/beds/a").json()["listening"])


@pytest.mark.slow
def test_a_page_that_was_frozen_says_so_and_sounds_for_what_it_missed(client, nurse):
    page = nurse()
    expect(bar(page)).to_contain_text("No pain alarm waits")
    debugger = page.context.new_cdp_session(page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    client.raise_alarm("a")
    nurse("Ben").wait_for_timeout(12_000)
    debugger.send("Debugger.disable")
    expect(page.get_by_text("This page was asleep")).to_be_visible()
    eventually(lambda: 523 in page.evaluate("pulses"))


_HIDDEN = """
Object.defineProperty(document, "hidden", { value: true });
window.requestAnimationFrame = window.setInterval = () => 0;
"""


def test_a_hidden_tab_sounds_without_its_own_timers(client, nurse):
    page = nurse(place=None, script=_HIDDEN)
    client.raise_alarm("a")
    eventually(lambda: len(page.evaluate("pulses")) >= 6, 30)
    assert page.title().startswith("(")


_WAKE_LOCK = """
window.lock = new EventTarget();
navigator.wakeLock.request = async () => window.lock ?? Promise.reject(new Error());
"""


def test_a_lost_wake_lock_is_said(nurse):
    page = nurse(script=_WAKE_LOCK)
    warning = page.get_by_text("This screen may go to sleep")
    expect(warning).to_be_hidden()
    page.evaluate("{ const held = lock; lock = null; held.dispatchEvent(new Event('release')) }")
    expect(warning).to_be_visible()
