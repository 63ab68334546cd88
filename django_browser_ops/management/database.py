"""Reporting an unreachable or unmigrated database in one line, instead of a traceback."""

from django.core.management.base import CommandError
from django.db import DEFAULT_DB_ALIAS
from django.db import Error as DatabaseError

from django_browser_ops.db.transactions import connection, database
from django_browser_ops.models import Operation


def database_failure(error: Exception) -> CommandError:
    cause = str(error).partition("\n")[0]
    return CommandError(f"The database failed: {cause}. Run `manage.py browserops doctor`.")


def migrate_command() -> str:
    alias = database()
    return "manage.py migrate" + ("" if alias == DEFAULT_DB_ALIAS else f" --database {alias}")


def require_tables() -> None:
    try:
        tables = connection().introspection.table_names()
    except DatabaseError as error:
        raise database_failure(error) from None
    if Operation._meta.db_table not in tables:
        raise CommandError(
            f"The tables of django_browser_ops are missing. Run `{migrate_command()}`."
        )
