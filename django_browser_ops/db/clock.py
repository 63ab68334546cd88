"""The time on the database's clock, the only one that all workers share."""

from datetime import datetime

from django.utils import timezone

from django_browser_ops.db.transactions import connection


def database_now() -> datetime:
    db = connection()
    if db.vendor != "postgresql":  # SQLite runs in this process, on this clock.
        return timezone.now()
    with db.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        now: datetime = cursor.fetchone()[0]
    return now
