"""A running Tradewind server, and clients of it."""

import re

import httpx

from installation import wait_for


class Served:
    def __init__(self, home, command="standalone", *args):
        self.home = home
        home.env["AIRFLOW__API__PORT"] = "0"
        self.process = home.start(command, *args)
        self._out = home.path / f"{command}.out"
        self.url = wait_for(self._address)
        self.password = (home.path / "tradewind-admin-password.txt").read_text().strip()

    def _address(self):
        assert self.process.poll() is None, self.output
        return (found := re.search(r"Serving on (\S+)\n", self.output)) and found[1]

    @property
    def output(self):
        return self._out.read_text()

    def anonymous(self, prefix="", **options):
        return httpx.Client(base_url=self.url + prefix, timeout=90, trust_env=False, **options)

    def token(self, username="admin", password=None):
        body = {"username": username, "password": password or self.password}
        return self.anonymous().post("/auth/token", json=body).raise_for_status().json()["access_token"]

    def client(self, prefix="", username="admin", password=None):
        return self.anonymous(prefix, headers={"Authorization": f"Bearer {self.token(username, password)}"})
