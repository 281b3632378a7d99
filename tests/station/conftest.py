import pytest

from browser import browser


@pytest.fixture
def device():
    with browser() as open_device:
        yield open_device


@pytest.fixture
def nurse(client, device):
    """Opens a place of the station as a new nurse, on a device of her own."""

    def log_in(name="Ana", place="", wards=None, **settings):
        return device(client.url, client.token("nurse", name, wards=wards), place, **settings)

    return log_in
