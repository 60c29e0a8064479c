import pytest

from installation import Installation


@pytest.fixture
def home(tmp_path):
    installation = Installation(tmp_path / "home")
    installation.env["AIRFLOW__TRADEWIND__SHUTDOWN_GRACE"] = "0"
    yield installation
    installation.stop()
