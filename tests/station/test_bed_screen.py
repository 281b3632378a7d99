"""A bed's page."""

import pytest
from playwright.sync_api import expect

from browser import bar, button, fill_in, go, headline, main
from scripted import calm, frown, stranger
from support import ADMIN, eventually, streaming


def test_a_stay_is_admitted_scored_moved_exported_discharged_and_opened_again(client, nurse):
    for bed in "ab":
        client.put(f"/v1/beds/{bed}", json={})
    ana, ben = nurse("Ana", "bed/a"), nurse("Ben", "bed/a")
    fill_in(ana, "Admit a patient", "Admit", {"Patient reference": "P-1"})
    for page in (ana, ben):
        button(page, "Score").click()
    ben.get_by_text("Add a note").click()
    ben.get_by_label("Note").fill("after turning")
    button(ben.get_by_role("dialog"), "6").click()
    button(ana.get_by_role("dialog"), "2").click()
    expect(main(ana).get_by_role("row").filter(has_text="NRS")).to_have_count(2)

    fill_in(ana, "Move", "Move the patient", {"To": "b"})
    expect(main(ana).get_by_role("heading", level=1)).to_have_text("Bed b")
    expect(main(ben)).to_contain_text("No patient is in this bed")
    with ana.expect_download() as download:
        button(ana, "Export").click()
    exported = download.value.path().read_text(encoding="utf-8-sig")
    assert all(part in exported for part in ("P-1", "local_time", "after turning"))

    fill_in(ana, "Discharge", "Discharge P-1")
    expect(button(ana, "Admit a patient")).to_be_visible()
    ana.get_by_role("link", name="Stays").click()
    main(ana).get_by_role("link", name="P-1").click()
    expect(main(ana)).to_contain_text("after turning")


def test_a_dialog_goes_away_with_the_patient_that_it_names(client, nurse):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit", patient="P-1")
    page = nurse(place="bed/a")
    button(page, "Discharge").click()
    expect(page.get_by_role("dialog")).to_contain_text("Discharge P-1 from Bed a?")
    client.make("/v1/beds/a/discharge")
    client.make("/v1/beds/a/admit", patient="P-2")
    expect(main(page)).to_contain_text("P-2")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_an_open_dialog_leaves_a_new_alarm_in_view(client, nurse):
    client.put("/v1/beds/a", json={})
    page = nurse(place="bed/a")
    button(page, "Admit a patient").click()
    client.raise_alarm("b")
    expect(bar(page)).to_contain_text("Bed b")
    above = bar(page).bounding_box()
    assert page.get_by_role("dialog").bounding_box()["y"] >= above["y"] + above["height"]


def test_an_old_form_does_not_undo_a_colleagues_limits(client, nurse):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit")
    ana, ben = nurse("Ana", "bed/a/limits"), nurse("Ben", "bed/a/limits")
    ben.get_by_label("Sensitivity").fill("120")
    ana.get_by_label("Alarm from").select_option("severe")
    button(ana, "Save for this stay").click()
    expect(main(ben)).to_contain_text("Less sensitive than usual")
    button(ben, "Save for this stay").click()
    expect(main(ben).get_by_role("alert")).to_contain_text("0 to 1")
    ben.get_by_label("Sensitivity").fill("0,7")
    button(ben, "Save for this stay").click()
    expect(ana.get_by_label("Sensitivity")).to_have_value("0.7")
    limits = client.get("/v1/beds/a").json()["stay_limits"]
    assert limits == {"lowest_level": "severe", "sensitivity": 0.7}


def test_the_region_is_drawn_on_a_snapshot(client, device):
    client.put("/v1/beds/a", json={})
    page = device(client.url, ADMIN, "bed/a/view")
    with streaming("a", calm, client.url):
        expect(main(page)).to_contain_text("No pain seen")
        button(page, "Take a snapshot").click()
        picture = page.locator(".picture")
        expect(picture.locator("img")).to_have_js_property("naturalWidth", 128)
    box = picture.bounding_box()
    corners = ({"x": box["width"] * part, "y": box["height"] * part} for part in (0.1, 0.5))
    picture.drag_to(picture, source_position=next(corners), target_position=next(corners))
    button(page, "Save the region").click()
    region = eventually(lambda: client.get("/v1/beds/a").json()["region"])
    assert region == pytest.approx({"left": 0.1, "top": 0.1, "right": 0.5, "bottom": 0.5}, abs=0.02)


@pytest.mark.slow
def test_a_tense_face_is_asked_about_in_silence_and_the_answer_settles_it(client, nurse):
    client.put("/v1/beds/a", json={})
    page = nurse()
    with streaming("a", frown, client.url):
        expect(headline(page, "a")).to_have_text("Looks tense")
        assert page.evaluate("pulses") == []
        headline(page, "a").click()
        button(page, "Yes, free of pain").click()
        expect(main(page)).to_contain_text("No pain seen")
        expect(main(page)).not_to_contain_text("looks at rest")


@pytest.mark.slow
def test_a_nurse_says_that_the_patient_has_changed(client, nurse):
    client.put("/v1/beds/a", json={})
    first = client.make("/v1/beds/a/admit", patient="P-1")["stay"]["id"]
    page = nurse()
    with streaming("a", stranger, client.url):
        expect(main(page)).to_contain_text("has the patient changed?", ignore_case=True)
        go(page, "bed/a")
        fill_in(page, "Yes, another patient", "Begin a new stay")
        eventually(lambda: client.get("/v1/beds/a").json()["stay"]["id"] != first)
