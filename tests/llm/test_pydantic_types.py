"""A model's values are held to the rules of the host's Pydantic class."""

from datetime import time, timedelta
from decimal import Decimal

from pydantic import AwareDatetime, BaseModel, HttpUrl, condecimal

from tests.llm.scripted import Scripted, said


class Tour(BaseModel):
    leaves: time
    lasts: timedelta
    fare: Decimal
    tip: condecimal(decimal_places=0) | None = None
    returns: AwareDatetime | None = None
    more: HttpUrl | None = None


def test_values_take_the_types_form_or_are_dropped(read):
    html = """<p>We go at 3:30 PM for about 1 h 30 min and take $1,299.00 and then $2.50 too.
    We are back on March 4, 2024 17:00 as told in our leaflet.</p>"""
    answer = {
        "leaves": said("15:30", "3:30 PM"),
        "lasts": said("PT90M", "1 h 30 min"),
        "fare": said(1299, "$1,299.00"),
        "tip": said(2.5, "$2.50"),
        "returns": said("2024-03-04T17:00:00Z", "March 4, 2024 17:00"),
        "more": said("our leaflet"),
    }
    result = read(html, Tour, Scripted(answer))
    assert Tour(**result.data) == Tour(leaves=time(15, 30), lasts=timedelta(minutes=90), fare=1299)
    assert [each["pointer"] for each in result.dropped] == ["/tip", "/returns", "/more"]
