from datetime import timedelta

import pytest

from painwatch.core.actions import Admit
from painwatch.store import care
from painwatch.store.credentials import ADMIN
from painwatch.times import now


@pytest.fixture
def bed(database):
    """Its patient was admitted two hours ago, on the minute."""
    admitted = now().replace(second=0, microsecond=0) - timedelta(hours=2)
    with database.write() as connection:
        care.configure(connection, ADMIN, "a", admitted, {"ward": "east"})
        return care.act(connection, ADMIN, "a", None, Admit(admitted, "P-1"), {})
