import pytest

from painwatch.store import beds, stays


@pytest.fixture
def stay(database):
    with database.write() as connection:
        bed = beds.save(connection, beds.Bed(name="a", ward="east"))
        begun = stays.begin(connection, "a", "east", "P-1")
        beds.save(connection, bed.but(stay=begun))
    return begun
