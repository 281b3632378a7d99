"""Set-up, and a browser as a camera."""

import pytest
from playwright.sync_api import expect
from prometheus_client import REGISTRY

from browser import browser, button, fill_in, go, main, webcam
from link import Link
from painwatch.demo import CLIPS
from receivers import Webhooks
from support import ADMIN, eventually, ffmpeg

_NOTE_TRACKS = """
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wish) => (window.media = await ask(wish));
"""


@pytest.fixture
def with_webcam(real_models, tmp_path):
    film = tmp_path / "webcam.y4m"
    ffmpeg("-i", CLIPS / "in-pain.mp4", film)
    with browser(*webcam(film)) as device:
        yield device


def saved_link(page):
    page.keyboard.press("Escape")
    link = page.get_by_role("dialog").locator("code").last
    expect(link).to_be_in_viewport()
    text = link.inner_text()
    button(page, "I have saved it").click()
    return text


def test_an_admin_gets_from_an_empty_server_to_an_alarm_that_is_heard(with_webcam, client):
    admin = with_webcam(client.url, ADMIN)
    admin.get_by_role("link", name="Set up the first bed").click()
    fill_in(admin, "Add a bed", "Add the bed", {"Bed name": "7", "The new ward's name": "east"})
    expect(main(admin).get_by_role("link", name="Bed 7")).to_be_visible()
    fill_in(admin, "Add a camera", "Add the login", {"Name": "tablet", "Bed": "7"})
    expect(button(admin, "I have saved it")).to_be_visible()
    tablet = with_webcam(saved_link(admin), script=_NOTE_TRACKS)
    expect(main(tablet).get_by_role("status")).to_contain_text("pain")

    go(admin, "alarms")
    expect(main(admin)).to_contain_text("Bed 7")
    go(admin, "setup")
    admin.wait_for_timeout(2000)
    expect(main(admin).get_by_role("row").last).to_contain_text("Nobody", timeout=1000)
    fill_in(admin, "Add a nurse", "Add the login", {"Name": "Ana"})
    expect(button(admin, "I have saved it")).to_be_visible()
    ana = with_webcam(saved_link(admin))
    expect(main(admin)).to_contain_text("Beds are watched, and alarms reach someone")
    eventually(lambda: ana.evaluate("pulses"))

    go(admin, "setup/logins")
    fill_in(admin, "Revoke tablet", "Revoke tablet")
    expect(main(tablet)).to_contain_text("This login has ended")
    eventually(lambda: not tablet.evaluate("media.active"))


def test_a_name_in_use_changes_no_bed_and_a_double_click_adds_one_destination(client, device):
    client.put("/v1/beds/A1", json={"ward": "east"})
    client.put("/v1/beds/B1", json={"ward": "west"})
    page, colleague = (device(client.url, ADMIN, at) for at in ("setup", "setup/destinations"))
    fill_in(page, "Add a bed", "Add the bed", {"Bed name": "a1", "Ward": "west"})
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("is there already")
    button(page, "Cancel").click()
    assert [bed["ward"] for bed in client.items("/v1/beds")] == ["east", "west"]

    go(page, "setup/destinations")
    with Webhooks() as hook:
        fields = {"Name": "pager", "Address": f"http://127.0.0.1:{hook.port}"}
        fill_in(page, "Add a destination", "Save the destination", fields)
        expect(page.get_by_role("dialog")).to_contain_text("whsec_")
        expect(main(colleague)).to_contain_text("pager")
    assert len(client.items("/v1/destinations")) == 1


def test_the_audit_log_has_pages_filters_and_subjects(client, device):
    client.token("nurse", "Ana")
    for bed in range(60):
        client.put(f"/v1/beds/{bed}", json={})
    page = device(client.url, ADMIN, "setup/audit")
    expect(main(page).get_by_role("row").nth(1)).to_contain_text("Bed 59")
    button(page, "Older").click()
    expect(main(page).get_by_role("table")).not_to_contain_text("Bed 59")
    page.get_by_label("Where").select_option("7")
    expect(main(page).get_by_role("row")).to_have_count(2)


def test_a_trial_outlasts_a_reload_and_leaves_no_bed_or_alarm(with_webcam, client):
    page = with_webcam(client.url, ADMIN, "camera")
    button(page, "Start the trial").click()
    page.reload()
    expect(main(page).get_by_role("status")).to_contain_text("pain")
    button(page, "Stop").click()
    expect(button(page, "Start the trial")).to_be_visible()
    assert client.items("/v1/beds") == client.alarms() == []


@pytest.mark.slow
def test_1080p_gets_through_a_poor_link_and_no_reading_outlasts_it(real_models, client, tmp_path):
    film = tmp_path / "webcam.mjpeg"
    filters = "pad=1920:1080:800:400:gray,noise=alls=8:allf=t"
    ffmpeg("-i", CLIPS / "in-pain.mp4", "-t", 10, "-vf", filters, "-q:v", 5, film)
    client.put("/v1/beds/a", json={})
    link = Link(client.url, 2e6, 0.3)
    with link.opened() as url, browser(*webcam(film)) as device:
        page = device(url, client.token("camera", bed="a"))
        eventually(lambda: client.alarms(kind="pain"), 90)
        sent = link.bytes_sent
        received = REGISTRY.get_sample_value("painwatch_frames_received_total")
        eventually(lambda: link.bytes_sent > sent + 1e6, 90)
        frames = REGISTRY.get_sample_value("painwatch_frames_received_total") - received
        page.context.set_offline(True)
        expect(main(page).get_by_role("status")).to_contain_text("Not watching")
    assert 1e6 / frames < 2e6 / 8 / 5, "five of these frames must fit into a second"
