from contextlib import closing

import pytest

import pilot_ward
from painwatch.settings import Settings
from painwatch.store.database import Database


@pytest.fixture
def simulate():
    """Fills the test's database with a simulated ward that ends at `end`."""

    def fill(end, **plan):
        with closing(Database(Settings())) as database:
            return pilot_ward.fill(database, pilot_ward.Plan(**plan), int(end.timestamp()))

    return fill
