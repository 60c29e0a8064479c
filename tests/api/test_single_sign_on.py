import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from installation import Installation
from served import Served

KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


class Provider(BaseHTTPRequestHandler):
    """Its codes are what a test has put into `grants`."""

    grants = {}

    def reply(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        issuer = f"http://127.0.0.1:{self.server.server_port}"
        if self.path == "/keys":
            return self.reply({"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)]})
        paths = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys"}
        return self.reply({"issuer": issuer} | {name: issuer + path for name, path in paths.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge, id_token = self.grants.pop(form["code"])
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        granted = {"access_token": "a", "token_type": "Bearer", "id_token": id_token}
        self.reply(granted if proof.decode().rstrip("=") == challenge else {"error": "invalid_grant"})


@pytest.fixture(scope="module")
def sign_on(tmp_path_factory):
    provider = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    issuer = f"http://127.0.0.1:{provider.server_port}"
    home = Installation(tmp_path_factory.mktemp("oidc") / "home")
    settings = {"ISSUER": issuer, "CLIENT_ID": "tradewind", "CLIENT_SECRET": "shh"}
    home.env |= {f"AIRFLOW__TRADEWIND__OIDC_{name}": value for name, value in settings.items()}
    home.env["no_proxy"] = "127.0.0.1"
    server = Served(home, "api-server")
    home.run("users", "create", "-u", "ada", "-e", "ada@example.com", "-r", "Viewer", "--use-random-password")

    def attempt(key=KEY, state=None, **changes):
        browser = server.anonymous()
        asked = dict(
            parse_qsl(urlsplit(browser.get("/auth/oidc/login?next=/dags").headers["location"]).query)
        )
        claims = {"iss": issuer, "sub": "1", "aud": "tradewind", "nonce": asked["nonce"]}
        claims |= {"iat": int(time.time()), "exp": int(time.time()) + 60}
        claims |= {"email": "ada@example.com", "email_verified": True}
        Provider.grants["code"] = (
            asked["code_challenge"],
            jwt.encode(claims | changes, jwt.Key.load(key, "RS256"), "RS256"),
        )
        reply = browser.get("/auth/oidc/callback", params={"code": "code", "state": state or asked["state"]})
        return reply, browser.get("/api/v2/dags").status_code

    yield attempt
    home.stop()
    provider.shutdown()


def test_a_known_user_signs_on(sign_on):
    reply, status = sign_on()
    assert (reply.headers.get("location"), status) == ("/dags", 200), reply.text


@pytest.mark.parametrize(
    "fault",
    [
        {"key": OTHER_KEY},
        {"state": "another"},
        {"nonce": "another"},
        {"aud": "another"},
        {"iss": "another"},
        {"exp": 1},
        {"sub": "2", "email_verified": False},
        {"sub": "2", "email": "stranger@example.com"},
    ],
)
def test_anything_amiss_signs_nobody_on(sign_on, fault):
    reply, status = sign_on(**fault)
    assert (reply.status_code in (401, 403), status) == (True, 401), reply.text
