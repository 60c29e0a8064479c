"""Requests for Variables and connections."""

from msgspec import Struct

from tradewind.model.requests import Request


class ConnectionRecord(Struct, frozen=True, omit_defaults=True):
    conn_id: str
    conn_type: str | None = None
    description: str | None = None
    host: str | None = None
    login: str | None = None
    password: str | None = None
    schema: str | None = None
    port: int | None = None
    extra: str | None = None


class GetVariable(Request[str | None], frozen=True):
    key: str


class SetVariable(Request[None], frozen=True):
    key: str
    value: str
    description: str | None = None


class DeleteVariable(Request[bool], frozen=True):
    key: str


class GetConnection(Request[ConnectionRecord | None], frozen=True):
    conn_id: str
