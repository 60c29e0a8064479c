"""Filters, orders and pages a query, by the names of its columns."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, FromClause, Row, Select, false, func, or_, select

from tradewind.model.errors import NotFound

Column = ColumnElement[Any]
Condition = ColumnElement[bool]


def _one_of(column: Column, values: Sequence[Any]) -> Condition:
    listed = column.in_([value for value in values if value is not None])
    return listed | column.is_(None) if None in values else listed


def _like(column: Column, pattern: str) -> Condition:
    """With SQL's wildcards; `|` separates alternatives."""
    return or_(false(), *(column.ilike(f"%{part.strip()}%") for part in pattern.split("|") if part.strip()))


_TESTS: dict[str, Callable[[Column, Any], Condition]] = {
    "eq": operator.eq,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "in": _one_of,
    "not_in": lambda column, values: column.not_in(values),
    "like": _like,
    "prefix": lambda column, text: column.startswith(text, autoescape=True),
    "contains": lambda column, text: column.contains(text, autoescape=True),
}


class Filter(NamedTuple):
    field: str
    test: str
    """A key of `_TESTS`; or empty, if `field` names one of the listing's own conditions."""
    value: Any


class Wanted(Struct):
    filters: list[Filter] = []
    order: list[str] = []
    """Fields, with `-` before those that descend."""
    limit: int | None = None
    offset: int = 0

    def only(self, field: str, values: Any) -> "Wanted":
        """Keep to rows that have one of these values. None keeps all."""
        if values is not None:
            self.filters.append(Filter(field, "in", list(values)))
        return self


class Listing:
    def __init__(
        self,
        query: Select[Any],
        key: Sequence[Column],
        *,
        narrower: Sequence[FromClause] = (),
        hidden: Mapping[str, Column] = {},
        conditions: Mapping[str, Callable[[Any], Condition]] = {},
    ) -> None:
        """`key` breaks ties. `narrower` have the same rows with fewer joins, so they count faster.
        `hidden` are columns to filter and order by, but not to fetch."""
        self._query, self._key, self._narrower, self._conditions = query, key, narrower, conditions
        self._fields: dict[str, Column] = {**dict(query.selected_columns.items()), **hidden}

    def _filtered(self, filters: Sequence[Filter]) -> Select[Any]:
        return self._query.where(
            *(
                _TESTS[test](self._fields[field], value) if test else self._conditions[field](value)
                for field, test, value in filters
            )
        )

    def rows(self, db: Connection, wanted: Wanted) -> Sequence[Row[Any]]:
        columns = [(self._fields[name.removeprefix("-")], name[0] == "-") for name in wanted.order]
        columns += [(column, bool(columns) and columns[-1][1]) for column in self._key]
        order = [column.desc() if descends else column for column, descends in columns]
        query = self._filtered(wanted.filters).order_by(*order)
        return db.execute(query.limit(wanted.limit).offset(wanted.offset or None)).all()

    def page(self, db: Connection, wanted: Wanted) -> tuple[Sequence[Row[Any]], int]:
        """The rows, and how many there are on all pages."""
        rows = self.rows(db, wanted)
        if (rows or not wanted.offset) and (wanted.limit is None or len(rows) < wanted.limit):
            return rows, wanted.offset + len(rows)
        return rows, db.execute(self._counting(self._filtered(wanted.filters))).scalar_one()

    def _counting(self, query: Select[Any]) -> Select[Any]:
        for source in self._narrower:
            count = select(func.count()).select_from(source)
            count = count if query.whereclause is None else count.where(query.whereclause)
            if len(count.get_final_froms()) == 1:
                return count
        return query.with_only_columns(func.count(), maintain_column_froms=True)

    def having(self, db: Connection, **values: Any) -> Sequence[Row[Any]]:
        return self.rows(db, Wanted([Filter(field, "eq", value) for field, value in values.items()]))

    def one(self, db: Connection, what: str, **values: Any) -> Row[Any]:
        if rows := self.having(db, **values):
            return rows[0]
        raise NotFound(f"There is no {what}.")
