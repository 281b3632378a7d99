"""What holds on each screen: the login, accessibility, and that it fits."""

import pytest
from playwright.sync_api import expect

from browser import AXE, PHONE, TABLET, WALL, bar, button, faults_of, go, main
from support import ADMIN, eventually

FOR_NURSES = ["", "alarms", "alarm/1", "bed/a", "bed/a/limits", "bed/a/view", "bed/a/stays"]
FOR_ADMINS = ["about", "camera", "setup", "setup/logins", "setup/destinations", "setup/audit"]
FOR_PILOTS = ["handover", "pilot", "pilot/report", "pilot/tuning", "setup/wards"]


@pytest.fixture
def busy_ward(client):
    client.put("/v1/beds/a", json={"ward": "east"})
    client.make("/v1/beds/a/admit", patient="P-1")
    client.raise_alarm("a")
    client.make("/v1/beds/a/assessments", scale="NRS", score=4, note="long" * 200)
    client.put("/v1/beds/" + "long" * 12, json={"ward": "west"})


def test_a_token_becomes_a_cookie_that_all_tabs_share_and_lose(client, device):
    token = client.token("nurse", "Ana")
    page = device(client.url)
    for typed, said in (("wrong", "not accepted"), (token, "Ana")):
        page.get_by_label("Token").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("body")).to_contain_text(said)
    (other := page.context.new_page()).goto(client.url)
    expect(bar(other)).to_be_visible()
    readable = "JSON.stringify([localStorage, sessionStorage, document.cookie, location.href])"
    assert token not in page.evaluate(readable)
    button(page, "Ana").click()
    button(page, "Log out").click()
    expect(other.get_by_label("Token")).to_be_visible()


@pytest.mark.usefixtures("busy_ward")
def test_a_revoked_nurse_sees_no_patient_on_any_screen_and_it_sounds(client, nurse):
    first = nurse()
    tabs = [first, *(first.context.new_page() for _ in FOR_NURSES[1:])]
    for tab, place in zip(tabs, FOR_NURSES, strict=True):
        tab.goto(f"{client.url}/#/{place}")
        expect(main(tab)).to_contain_text("P-1")
    client.delete("/v1/tokens/Ana").raise_for_status()
    for tab in tabs:
        expect(tab.get_by_label("Token")).to_be_visible()
        assert "P-1" not in tab.content() + tab.evaluate("JSON.stringify(sessionStorage)")
    eventually(lambda: 311 in first.evaluate("pulses"))


@pytest.mark.slow
@pytest.mark.usefixtures("busy_ward")
@pytest.mark.parametrize(
    ("viewport", "colours"), [(PHONE, "light"), (TABLET, "light"), (WALL, "dark")]
)
def test_every_screen_passes_axe_and_fits(client, device, viewport, colours):
    def check(place):
        page.wait_for_timeout(1000)
        faults[place] = faults_of(page)

    faults = {}
    axe = AXE.read_text(encoding="utf-8")
    page = device(client.url, script=axe, viewport=viewport, color_scheme=colours)
    check("login")
    page.goto(f"{client.url}/#token={ADMIN}")
    expect(bar(page)).to_contain_text("Bed a")
    for place in FOR_NURSES + FOR_ADMINS + FOR_PILOTS:
        go(page, place)
        check(place)
    go(page, "bed/a")
    button(main(page), "intervention").click()
    check("dialog")
    assert {place: found for place, found in faults.items() if found} == {}
