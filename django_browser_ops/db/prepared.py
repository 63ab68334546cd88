"""ORM queries that are compiled once, for the statements that every operation or poll repeats.

The ORM takes several times as long to build such a statement as the database takes to run it::

    @Prepared
    def by_id(pk: Parameter) -> QuerySet[Any]:
        return Operation.objects.filter(pk=pk).values_list("fence")

    by_id.first(pk=operation.pk)

Nothing is prepared on the server, so this works behind any connection pooler.
"""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.expressions import Combinable
from django.db.models.sql import UpdateQuery

from django_browser_ops.db.transactions import connection, lock_timeout, short_transaction

T = TypeVar("T")


class Parameter(Expression):
    """Stands in a query for a string, a number or a UUID that is given each time it runs."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: BaseDatabaseWrapper) -> tuple[str, Any]:
        return "%s", (self,)

    def bind(self, values: Mapping[str, Any], db: BaseDatabaseWrapper) -> Any:
        value = values[self.name]
        is_text = isinstance(value, UUID) and not db.features.has_native_uuid_field
        return value.hex if is_text else value


class _NewValue(Parameter):
    """Stands for the value that an update gives to a field."""

    def __init__(self, name: str, field: Any) -> None:
        super().__init__(f"new {name}")
        self.output_field = field

    def bind(self, values: Mapping[str, Any], db: BaseDatabaseWrapper) -> Any:
        return self.output_field.get_db_prep_save(values[self.name], db)


class _Statement(NamedTuple):
    sql: str
    params: Sequence[Any]

    def bind(self, values: Mapping[str, Any], db: BaseDatabaseWrapper) -> "_Statement":
        bound = [p.bind(values, db) if isinstance(p, Parameter) else p for p in self.params]
        return _Statement(self.sql, bound)

    def count_changed(self, db: BaseDatabaseWrapper) -> int:
        with db.cursor() as cursor:
            cursor.execute(*self)
            return int(cursor.rowcount)


class Prepared:
    """Decorates a function that takes a ``Parameter`` for each argument and returns a queryset."""

    def __init__(self, build: Callable[..., QuerySet[Any, Any]]) -> None:
        self._build = build

    def all(self, **values: Any) -> list[Any]:
        """Return the rows: tuples if the query has ``values_list``, and otherwise instances."""
        db = connection()
        select, read = self._compiled(db, "select", lambda: self._compile_select(db))
        with db.cursor() as cursor:
            cursor.execute(*select.bind(values, db))
            return read(cursor.fetchall())

    def first(self, **values: Any) -> Any:
        """Return the row of a query that finds one at most, or ``None``."""
        return next(iter(self.all(**values)), None)

    def update(self, changes: Mapping[str, Any], **values: Any) -> int:
        """Update the rows, and return how many there were.

        An expression among the changes is compiled in, and each different one is kept for ever.
        """
        db = connection()
        return self._update(db, changes, values).count_changed(db)

    def update_and_insert(self, changes: Mapping[str, Any], new: Model, **values: Any) -> bool:
        """Update one row and insert ``new``, or do neither. It needs no transaction around it."""
        db = connection()
        update = self._update(db, changes, values)
        table, fields = _columns(type(new), db.alias)
        row = [field.get_db_prep_save(field.pre_save(new, True), db) for field in fields]
        marks = ", ".join(["%s"] * len(row))
        if db.vendor == "postgresql":  # One round trip, where a transaction would take five.
            sql, params = update if db.in_atomic_block else _with_lock_timeout(update)
            both = f"WITH hit AS ({sql} RETURNING 1) INSERT INTO {table} SELECT {marks} FROM hit"
            return bool(_Statement(both, [*params, *row]).count_changed(db))
        insert = _Statement(f"INSERT INTO {table} VALUES ({marks})", row)
        atomic = transaction.atomic(db.alias, savepoint=False)
        with atomic if db.in_atomic_block else short_transaction():
            return bool(update.count_changed(db) and insert.count_changed(db))

    def _update(
        self, db: BaseDatabaseWrapper, changes: Mapping[str, Any], values: dict[str, Any]
    ) -> _Statement:
        shape = tuple((k, v if isinstance(v, Combinable) else None) for k, v in changes.items())
        update = self._compiled(db, shape, lambda: self._compile_update(db, dict(shape)))
        return update.bind(values | {f"new {k}": v for k, v in changes.items()}, db)

    def _compiled(self, db: BaseDatabaseWrapper, key: Hashable, compile_: Callable[[], T]) -> T:
        # Kept on the connection, to which a compiler and its converters belong.
        compiled: dict[Hashable, T] = vars(db).setdefault("browser_ops_prepared", {})
        if (found := compiled.get((self, key))) is None:
            found = compiled[self, key] = compile_()
        return found

    def _queryset(self) -> QuerySet[Any, Any]:
        return self._build(*map(Parameter, inspect.signature(self._build).parameters))

    def _compile_select(
        self, db: BaseDatabaseWrapper
    ) -> tuple[_Statement, Callable[[Any], list[Any]]]:
        query = self._queryset().query
        compiler: Any = query.get_compiler(connection=db)
        select = _Statement(*compiler.as_sql())
        columns = [column for column, _, _ in compiler.select]
        converters = compiler.get_converters(columns)
        model: Any = query.model
        names = [column.target.attname for column in columns] if query.default_cols else None

        def read(rows: Any) -> list[Any]:
            rows = compiler.apply_converters(rows, converters)
            return [model.from_db(db.alias, names, row) if names else tuple(row) for row in rows]

        return select, read

    def _compile_update(self, db: BaseDatabaseWrapper, shape: dict[str, Any]) -> _Statement:
        query: Any = self._queryset().query.chain(UpdateQuery)
        field = query.model._meta.get_field
        query.add_update_values({k: v or _NewValue(k, field(k)) for k, v in shape.items()})
        return _Statement(*query.get_compiler(connection=db).as_sql())


@cache
def _columns(model: type[Model], alias: str) -> tuple[str, list[Any]]:
    """Return a table with its columns, as ``INSERT`` names them, and the fields that fill them."""
    quote = connection().ops.quote_name
    fields: list[Any] = [f for f in model._meta.fields if f is not model._meta.auto_field]
    columns = ", ".join(quote(field.column) for field in fields)
    return f"{quote(model._meta.db_table)} ({columns})", fields


def _with_lock_timeout(update: _Statement) -> _Statement:
    """Make an update wait for its row no longer than it would in a ``short_transaction``."""
    sql = f"{update.sql} AND (SELECT set_config('lock_timeout', %s, true)) IS NOT NULL"
    return _Statement(sql, [*update.params, str(lock_timeout())])
