"""The one application that serves the REST API and the pages."""

from importlib import import_module
from urllib.parse import urlsplit

from fastapi import FastAPI

from tradewind import __version__
from tradewind.api import errors
from tradewind.api.guard import Guard
from tradewind.api.passwords import Passwords
from tradewind.config import conf
from tradewind.store.database import Store


def create_app(store: Store) -> FastAPI:
    prefix = urlsplit(conf.get("api", "base_url")).path.rstrip("/")
    app = FastAPI(title="Tradewind", version=__version__, root_path=prefix, docs_url=None, redoc_url=None)
    app.state.store, app.state.passwords = store, Passwords(store)
    app.add_middleware(Guard)
    errors.install(app)
    # By name, since the pages are a layer above this one.
    if (__import__("pathlib").Path(__file__).parents[1] / "web/app.py").exists():
        import_module("tradewind.web.app").mount(app, store)
    return app
