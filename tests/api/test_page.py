import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support import missing

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        missing("Chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield browser.new_page()
        browser.close()


def test_a_nurse_follows_the_link_and_answers_an_alarm(client, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{client.url}/#token={client.token('nurse', 'Ana')}")
    expect(page.locator("main")).to_be_visible()
    assert "token" not in page.url

    client.raise_alarm("<b>bed")
    alarm = page.locator("#alarms li")
    expect(alarm.locator("h3")).to_have_text("<b>bed")
    expect(alarm.locator("img")).to_be_visible()
    alarm.get_by_role("button", name="Acknowledge").click()
    expect(alarm).to_contain_text("acknowledged by Ana")
    expect(page.locator("#beds strong")).to_have_text("No camera")
    expect(page.locator("details")).to_contain_text("not patients")
    assert all(client.url in url for url in requested)

    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("No contact")
    expect(page.locator("#beds")).to_be_hidden()
    page.context.set_offline(False)
    expect(page.locator("#beds")).to_be_visible()
