"""Makes PostgreSQL take and sort the values that SQLite does, for every table, so that the shared SQL need not care."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import Column, Engine, PrimaryKeyConstraint, String, Table, UniqueConstraint, event
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler
from sqlalchemy.engine.interfaces import BindTyping
from sqlalchemy.schema import CreateIndex, CreateTable

from ontoforum.store.schema import LongKey


def adapt(engine: Engine) -> None:
    from ontoforum.store.backends.postgres.values import register

    engine.dialect.ddl_compiler = _Definitions
    engine.dialect.bind_typing = BindTyping.NONE  # or else numbers would be cast to 32 bits
    event.listen(engine, "connect", lambda connection, _record: register(connection.adapters))


class _Definitions(PGDDLCompiler):
    """Integers have 64 bits, and text sorts by code point whatever the database's locale.

    A B-tree refuses an entry of more than 2,700 bytes. So where a key or an index has a `LongKey`, the B-tree holds
    its hash, and a radix tree, which takes any length, finds rows by the value itself.
    """

    def get_column_specification(self, column: Column[Any], **options: Any) -> str:
        name = self.preparer.format_column(column)
        specification = super().get_column_specification(column, **options)  # type: ignore[no-untyped-call]
        kind, *rest = specification.removeprefix(name).split(maxsplit=1)
        kind = {"INTEGER": "BIGINT", "SERIAL": "BIGSERIAL"}.get(kind, kind)
        return " ".join([name, kind, *(['COLLATE "C"'] if isinstance(column.type, String) else []), *rest])

    def visit_primary_key_constraint(self, constraint: PrimaryKeyConstraint, **options: Any) -> Any:
        return None if _long(constraint) else super().visit_primary_key_constraint(constraint, **options)  # type: ignore[no-untyped-call]

    def visit_unique_constraint(self, constraint: UniqueConstraint, **options: Any) -> Any:
        return None if _long(constraint) else super().visit_unique_constraint(constraint, **options)  # type: ignore[no-untyped-call]

    def visit_create_table(self, create: CreateTable, **options: Any) -> str:
        return ";\n".join([super().visit_create_table(create, **options), *self._long_keys(create.element)])  # type: ignore[no-untyped-call]

    def visit_create_index(self, create: CreateIndex, *arguments: Any, **options: Any) -> Any:
        """A partial index's condition is taken from `sqlite_where`: naming this dialect would import it for all."""
        index = create.element
        assert index.table is not None
        where = index.dialect_options["sqlite"]["where"]
        if _long(index.columns):
            statement = (
                f"CREATE {'UNIQUE ' * bool(index.unique)}INDEX {self.preparer.format_index(index)} "
                f"ON {self.preparer.format_table(index.table)} ({self._hashed(index.columns)})"
            )
        else:
            statement = super().visit_create_index(create, **options)  # type: ignore[no-untyped-call]
        if where is None or index.dialect_options["postgresql"]["where"] is not None:
            return statement
        return f"{statement} WHERE {self.sql_compiler.process(where, include_table=False, literal_binds=True)}"

    def _long_keys(self, table: Table) -> Iterator[str]:
        name = self.preparer.format_table(table)
        for key in table.constraints:
            if isinstance(key, PrimaryKeyConstraint | UniqueConstraint) and _long(key):
                yield f"CREATE UNIQUE INDEX ON {name} ({self._hashed(key)})"
        for column in _long(table.columns):
            yield f"CREATE INDEX ON {name} USING spgist ({self.preparer.format_column(column)})"

    def _hashed(self, columns: Iterable[Column[Any]]) -> str:
        named = ((self.preparer.format_column(column), column.type) for column in columns)
        return ", ".join(f"md5({name})" if isinstance(kind, LongKey) else name for name, kind in named)


def _long(columns: Iterable[Column[Any]]) -> list[Column[Any]]:
    return [column for column in columns if isinstance(column.type, LongKey)]
