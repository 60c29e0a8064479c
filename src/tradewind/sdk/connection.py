"""Connections, as user code reads them."""

import json
from typing import Any, Self

from msgspec.structs import asdict

from tradewind.model.requests.variables import GetConnection
from tradewind.sdk.exceptions import AirflowNotFoundException
from tradewind.sdk.link import ask
from tradewind.sdk.log import mask_secret
from tradewind.sdk.sentinels import NOTSET


class Connection:
    def __init__(
        self,
        conn_id: str | None = None,
        conn_type: str | None = None,
        description: str | None = None,
        host: str | None = None,
        login: str | None = None,
        password: str | None = None,
        schema: str | None = None,
        port: int | None = None,
        extra: str | None = None,
    ) -> None:
        self.conn_id, self.conn_type, self.description = conn_id, conn_type, description
        self.host, self.port, self.schema = host, port, schema
        self.login, self.password, self.extra = login, password, extra

    @classmethod
    def get(cls, conn_id: str) -> Self:
        record = ask(GetConnection(conn_id))
        if record is None:
            raise AirflowNotFoundException(f"The conn_id `{conn_id}` isn't defined")
        mask_secret(record.password)
        mask_secret(record.extra, "extra")
        return cls(**asdict(record))

    @property
    def extra_dejson(self) -> Any:
        return json.loads(self.extra or "{}")


class ConnectionAccessor:
    """`conn` in templates."""

    def __getattr__(self, conn_id: str) -> Any:
        if conn_id.startswith("__"):
            raise AttributeError(conn_id)
        return self.get(conn_id)

    def get(self, conn_id: str, default_conn: Any = NOTSET) -> Any:
        try:
            return Connection.get(conn_id)
        except AirflowNotFoundException:
            if default_conn is NOTSET:
                raise
            return default_conn
