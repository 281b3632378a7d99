"""The shape of every list, and the parameters that many routes share."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Path, Query
from pydantic import BaseModel, BeforeValidator, Field

from painwatch.core.fields import WHOLE_NUMBER
from painwatch.times import Time

T = TypeVar("T")
LARGEST = 2**53


def _require_date(text: object) -> object:
    """Refuses a bare number, such as a year, which would be taken for seconds since 1970."""
    if not isinstance(text, str) or text[4:5] != "-":
        raise ValueError("a time is like 2027-01-01T08:30:00Z")
    return text


OptionalTime = Annotated[Time, BeforeValidator(_require_date)] | None
Id = Annotated[int, Path(ge=0, le=LARGEST)]
BodyId = Annotated[int, Field(ge=0, le=LARGEST, strict=True), WHOLE_NUMBER]
StayId = Annotated[int | None, Query(ge=0, le=LARGEST, description="The stay that is meant")]
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[int | None, Query(ge=0, le=LARGEST, description="The last page's `next`")]


class Page(BaseModel, Generic[T]):
    """A part of a list."""

    items: list[T]
    next: str | None = Field(None, description="Pass as `cursor` for more")


def page_of(found: Sequence[Any], limit: int) -> Page[Any]:
    """Makes a page from up to `limit + 1` rows. Ids never change, so neither does a cursor."""
    if len(found) <= limit:
        return Page(items=list(found))
    return Page(items=list(found[:limit]), next=str(found[limit - 1].id))


def seconds_of(time: datetime | None, default: float) -> float:
    """Returns a time in seconds since 1970, or `default` if it was not given."""
    return time.timestamp() if time else default
