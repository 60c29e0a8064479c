import pytest

from postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    direct = (server := request.getfixturevalue("postgres")).new_database()
    return server.pooled(direct) if request.param == "pgbouncer" else direct
