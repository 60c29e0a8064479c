import pytest

from installation import Installation


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("control") / "home")
    installation.env["AIRFLOW__TRADEWIND__SHUTDOWN_GRACE"] = "0"
    yield installation
    installation.stop()
