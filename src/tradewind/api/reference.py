"""The OpenAPI document, and a page that lists it with no script and no file from elsewhere."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse
from starlette.routing import compile_path

from tradewind.api.routing import Operation

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Tradewind REST API</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<style>body{font:15px/1.6 system-ui;max-width:60rem;margin:2rem auto;
padding:0 1rem;overflow-wrap:anywhere}</style>
<h1>Tradewind REST API</h1><p>As a file: <a href="openapi.json">openapi.json</a></p>"""


def _entry(document: dict[str, Any], method: str, path: str, operation: dict[str, Any]) -> Iterator[str]:
    yield f"<details><summary><code>{method.upper()} {escape(path)}</code></summary>"
    yield f"<p>{escape(operation['summary'])}. {escape(operation.get('description', ''))}</p>"
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    schema = document["components"]["schemas"].get(body.get("$ref", "").rpartition("/")[2], {})
    query = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    for title, names in (("Query", query), ("Body", schema.get("properties"))):
        if names:
            yield f"<p>{title}: <code>{escape(', '.join(names))}</code></p>"
    yield "</details>"


def install(app: FastAPI, operations: Sequence[Operation]) -> None:
    def openapi() -> dict[str, Any]:
        if app.openapi_schema is None:
            document = get_openapi(title=app.title, version=app.version, routes=app.routes)
            document["paths"] = {
                p: item for p, item in document["paths"].items() if p.startswith(("/api/", "/auth/"))
            }
            document["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
            # Lists read their own parameters. Describing them is slow, so it waits until someone asks.
            for each in operations:
                for version in each.statuses:
                    described = document["paths"][compile_path(f"/api/v{version}{each.path}")[1]][
                        each.method.lower()
                    ]
                    described["security"] = [{"bearer": []}]
                    if each.parameters and each.method != "POST":
                        known = {
                            p["name"]: p
                            for p in (*each.parameters.described(), *described.get("parameters", ()))
                        }
                        described["parameters"] = list(known.values())
            app.openapi_schema = document
        return app.openapi_schema

    app.openapi = openapi  # type: ignore[method-assign]

    @app.get("/docs", include_in_schema=False)
    def page() -> HTMLResponse:
        document, sections = openapi(), dict[str, list[str]]()
        for path, item in document["paths"].items():
            for method, operation in item.items():
                sections.setdefault(operation["tags"][0], []).extend(
                    _entry(document, method, path, operation)
                )
        order = sorted(sections, key=lambda tag: tag.startswith("v1"))
        return HTMLResponse(
            _HEAD + "".join(f"<h2>{escape(tag)}</h2>{''.join(sections[tag])}" for tag in order)
        )
