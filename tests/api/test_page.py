"""The ward page, in real Chromium."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from prometheus_client import REGISTRY

from link import Link
from painwatch.demo import CLIPS
from scripted import calm, frown, grimace, stranger
from support import ADMIN, eventually, ffmpeg, served, streaming, tool

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextmanager
def browser(*options):
    expect.set_options(timeout=30_000)
    errors = []
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=tool("chromium"), args=[*_QUIET, *options]
        )
        context = chromium.new_context()
        context.on("weberror", lambda failure: errors.append(failure.error))
        yield context
        chromium.close()
    assert errors == []


def _fake_webcam(film):
    fake = "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"
    return *fake, f"--use-file-for-fake-video-capture={film}"


@pytest.fixture
def page():
    with browser() as context:
        yield context.new_page()


def test_a_nurse_logs_in_and_what_she_answers_changes_in_another_tab(client, page):
    requested, bed, note = [], "<img src=x>", "<b>turned her</b>"
    page.on("request", lambda request: requested.append(request.url))
    page.goto(client.url)
    for token in ("wrong", client.token("nurse", "Ana")):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("body")).to_contain_text("not accepted" if token == "wrong" else "Ana")
    (other := page.context.new_page()).goto(client.url)

    client.raise_alarm(bed)
    alarm = page.locator("#alarms li")
    expect(alarm.locator("h3")).to_have_text(bed)
    expect(alarm.locator("img")).to_be_visible()
    expect(alarm).to_contain_text("brows lowered")
    alarm.get_by_role("button", name="Acknowledge").press("Enter")
    expect(other.locator("#alarms li").first).to_contain_text("acknowledged by Ana")
    expect(page.locator("#beds strong")).to_have_text("No camera")

    page.get_by_role("link", name="Add what you found").or_(alarm.get_by_role("link")).first.click()
    page.get_by_label("Note").fill(note)
    page.get_by_label("Your score").fill("7")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("main")).to_contain_text(f"pain 7 of 10 (Ana) · {note} (Ana)")
    page.locator("main").get_by_role("link", name=bed).click()
    expect(page.locator(".uplot")).to_be_visible()
    expect(page.locator("main")).to_contain_text(note)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert note in download.value.path().read_text(encoding="utf-8-sig")
    page.get_by_role("link", name="validated").click()
    expect(page.locator("main")).to_contain_text("not patients")
    assert all(client.url in url for url in requested)


def test_a_nurse_answers_an_alarm_while_the_database_is_down(client, page, outage):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit")
    page.goto(f"{client.url}/#token={client.token('nurse', 'Ana')}")
    with outage(), streaming("a", grimace, client.url):
        page.get_by_role("button", name="Acknowledge").click()
        expect(page.locator("#alarms li")).to_contain_text("acknowledged by Ana · not yet stored")
    eventually(lambda: client.alarms(state="acknowledged"))


def test_a_nurse_names_adjusts_and_moves_a_stay_and_adds_to_a_colleagues_finding(client, page):
    client.put("/v1/beds/b", json={})
    alarm = client.raise_alarm("a")
    client.make(f"/v1/alarms/{alarm['id']}/acknowledge", nurse_score=6)
    page.goto(f"{client.url}/#token={client.token('nurse', 'Ben')}")
    page.locator("#beds [data-bed=a] a").click()
    page.get_by_label("Patient reference").fill("P-1")
    page.get_by_role("button", name="Name this patient").click()
    expect(page.get_by_role("button", name="Correct the reference")).to_be_visible()
    page.get_by_text("Limits for this stay").click()
    page.get_by_label("Alarm from").select_option("severe")
    page.get_by_role("button", name="Adjust limits").click()
    expect(page.locator("main")).to_contain_text("less sensitive than the defaults")
    page.get_by_label("Move to bed").select_option("b")
    page.get_by_role("button", name="Move").click()
    expect(page.locator("main h2").first).to_have_text("b")
    moved = client.get("/v1/beds/b").json()
    assert (moved["stay"]["patient"], moved["stay_limits"]) == ("P-1", {"lowest_level": "severe"})

    page.locator("main table a").last.click()
    expect(page.get_by_label("Your score")).to_have_value("")
    page.get_by_label("Note").fill("settled")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("main")).to_contain_text("pain 6 of 10 (admin) · settled (Ben)")


@pytest.mark.slow
def test_a_tense_face_is_asked_about_in_silence_and_the_answer_settles_it(client, page):
    client.put("/v1/beds/a", json={})
    page.goto(f"{client.url}/#token={client.token('nurse', 'Ana')}")
    with streaming("a", frown, client.url):
        expect(page.locator("#beds strong")).to_have_text("Looks tense")
        expect(page.locator("#alarms li")).to_have_count(0)
        page.locator("#beds [data-bed=a] a").click()
        page.get_by_role("button", name="Yes, free of pain").click()
        expect(page.locator("main")).to_contain_text("No pain seen")
        expect(page.locator("main")).not_to_contain_text("looks at rest")


@pytest.mark.slow
def test_a_lost_server_never_looks_like_no_pain_and_no_event_is_missed(page, tmp_path):
    with served(tmp_path) as (server, client):
        client.put("/v1/beds/a", json={})
        page.goto(f"{client.url}/#token={ADMIN}")
        with streaming("a", calm, client.url):
            expect(page.locator("#beds strong")).to_have_text("No pain seen")
            assert "token" not in page.url
            server.kill()
        expect(page.locator("#offline")).to_contain_text("NO CONTACT")
        expect(page.locator("#beds strong")).to_have_text("Not known")
    with served(tmp_path) as (_, elsewhere):
        elsewhere.raise_alarm("meanwhile")
    with served(tmp_path, client.base_url.port) as (_, client):
        expect(page.locator("#offline")).to_be_hidden()
        client.raise_alarm("afterwards")
        pain = page.locator("#alarms li", has_text=re.compile("(Moderate|Severe) pain"))
        expect(pain.locator("h3")).to_have_text(["meanwhile", "afterwards"])


def test_blocked_sound_is_said_loudly_until_a_tap(client):
    with browser("--autoplay-policy=document-user-activation-required") as context:
        page = context.new_page()
        page.goto(f"{client.url}/#token={ADMIN}")
        # Playwright's own queries count as a gesture, so the page is left to start by itself.
        page.wait_for_timeout(2000)
        expect(page.locator("#muted")).to_be_visible()
        page.locator("#muted").click()
        expect(page.locator("#muted")).to_be_hidden()


def test_an_admin_sets_up_a_bed_whose_tablet_streams_a_webcam_to_an_alarm(
    client, real_models, tmp_path
):
    film = tmp_path / "webcam.y4m"
    ffmpeg("-i", CLIPS / "in-pain.mp4", film)
    with browser(*_fake_webcam(film)) as context:
        (page := context.new_page()).goto(f"{client.url}/#token={ADMIN}")
        page.get_by_role("link", name="Set-up").click()
        page.get_by_label("Bed name").fill("bed 7")
        page.get_by_role("button", name="Add bed").click()
        expect(page.get_by_role("link", name="bed 7")).to_be_visible()
        page.get_by_label("Person or device").fill("tablet")
        page.get_by_label("Role").select_option("camera")
        page.get_by_label("A camera's bed").fill("bed 7")
        page.get_by_role("button", name="Add credential").click()
        page.goto(f"{client.url}/#token={page.locator('#new-token code').inner_text()}")
        expect(page.locator("video")).to_be_visible()
        expect(page.locator("main strong")).to_contain_text("pain")
        assert eventually(lambda: client.alarms(kind="pain"), 60)[0]["bed"] == "bed 7"


@pytest.mark.slow
def test_a_nurse_looks_at_a_stranger_and_says_that_the_patient_has_changed(client, page):
    client.put("/v1/beds/a", json={})
    first = client.make("/v1/beds/a/admit", patient="P-1")["stay"]["id"]
    page.goto(f"{client.url}/#token={client.token('nurse', 'Ana')}")
    page.on("dialog", lambda dialog: dialog.accept())
    with streaming("a", stranger, client.url):
        expect(page.locator("#beds small")).to_contain_text("has the patient changed?")
        page.locator("#beds [data-bed=a] a").click()
        page.get_by_role("button", name="Take a snapshot").click()
        expect(page.locator("img.snapshot")).to_have_js_property("naturalWidth", 128)
        page.get_by_role("button", name="Yes, begin a new stay").click()
        eventually(lambda: client.get("/v1/beds/a").json()["stay"]["id"] != first)


@pytest.mark.slow
def test_the_camera_page_gets_1080p_through_a_poor_link_to_an_alarm(client, real_models, tmp_path):
    film = tmp_path / "webcam.mjpeg"
    filters = "pad=1920:1080:800:400:gray,noise=alls=8:allf=t"
    ffmpeg("-i", CLIPS / "in-pain.mp4", "-t", 10, "-vf", filters, "-q:v", 5, film)
    client.put("/v1/beds/a", json={})
    link = Link(client.url, 2e6, 0.3)
    with link.opened() as url, browser(*_fake_webcam(film)) as context:
        context.new_page().goto(f"{url}/#token={client.token('camera', bed='a')}")
        eventually(lambda: client.alarms(kind="pain"), 90)
        sent = link.bytes_sent
        received = REGISTRY.get_sample_value("painwatch_frames_received_total")
        eventually(lambda: link.bytes_sent > sent + 1e6, 90)
        frames = REGISTRY.get_sample_value("painwatch_frames_received_total") - received
    assert 1e6 / frames < 2e6 / 8 / 5, "five of these frames must fit into a second"
