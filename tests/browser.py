"""Real Chromium, and the few things that every test of the station does in it."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from support import ROOT, tool

AXE = ROOT / "service/web/node_modules/axe-core/axe.min.js"
PHONE = {"width": 360, "height": 740}
TABLET = {"width": 1024, "height": 768}
WALL = {"width": 1920, "height": 1080}

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
# Notes the pitch of each pulse that starts in a running audio context.
_LISTEN = """
window.pulses = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  if (this.context.state === "running") pulses.push(this.frequency.value);
  start.call(this, when);
};
"""
_VIOLATIONS = """async () => (await axe.run()).violations.flatMap(
  ({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 120)}`))"""
_OVERFLOW = """() => Math.max(...[...document.querySelectorAll("html, header, main")].map(
  (element) => element.scrollWidth - element.clientWidth))"""


@contextmanager
def browser(*options, autoplay="no-user-gesture-required"):
    """Yields a function that opens an address on a new device, which has cookies of its own."""
    expect.set_options(timeout=30_000)
    errors, hosts = [], set()

    def device(url, token=None, place=None, script="", **settings):
        context = chromium.new_context(**settings)
        context.add_init_script(f"if (isSecureContext) {{ {_LISTEN} {script}\n}}")
        context.on("weberror", lambda failure: errors.append(failure.error.stack))
        context.on("request", lambda request: hosts.add(_host(request.url)))
        page = context.new_page()
        page.goto(f"{url}/#token={token}" if token else url)
        if place is not None:
            expect(page.get_by_role("banner")).to_be_visible()
            go(page, place)
        return page

    with sync_playwright() as playwright:
        arguments = [*_QUIET, f"--autoplay-policy={autoplay}", *options]
        chromium = playwright.chromium.launch(executable_path=tool("chromium"), args=arguments)
        yield device
        chromium.close()
    assert errors == [], errors
    assert hosts == {"127.0.0.1"}


def webcam(film):
    fake = "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"
    return *fake, f"--use-file-for-fake-video-capture={film}"


def go(page, place):
    page.evaluate("place => { location.hash = place }", f"#/{place}")


def button(within, name):
    return within.get_by_role("button", name=name).first


def fill_in(page, opener, action, fields=None):
    """Opens a dialog, fills it in, and presses its main button twice in haste."""
    button(page.get_by_role("main"), opener).click()
    dialog = page.get_by_role("dialog")
    for label, value in (fields or {}).items():
        field = dialog.get_by_label(label, exact=True)
        is_list = field.evaluate("field => field.tagName") == "SELECT"
        field.select_option(value) if is_list else field.fill(value)
    button(dialog, action).dblclick()


def bar(page):
    return page.get_by_role("region", name="Alarm bar")


def main(page):
    return page.get_by_role("main")


def headline(page, bed):
    return page.locator(f"[data-bed='{bed}'] strong")


def faults_of(page):
    """What axe finds wrong, and whether the page is too wide. The device's script must be axe."""
    return page.evaluate(_VIOLATIONS) + ["overflow"] * (page.evaluate(_OVERFLOW) > 0)


def _host(url):
    return urlsplit(url.removeprefix("blob:")).hostname
