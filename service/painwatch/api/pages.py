"""The shape of every list."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Path, Query
from pydantic import BaseModel, BeforeValidator, Field

from painwatch.times import Time

T = TypeVar("T")
LARGEST = 2**53


def _dated(text: str) -> str:
    """A bare number, such as a year, would be taken for seconds since 1970."""
    if text[4:5] != "-":
        raise ValueError("a time is like 2027-01-01T08:30:00Z")
    return text


Moment = Annotated[Time, BeforeValidator(_dated)] | None
Id = Annotated[int, Path(ge=0, le=LARGEST)]
Number = Annotated[int | None, Query(ge=0, le=LARGEST)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[int | None, Query(ge=0, le=LARGEST, description="The last page's `next`")]


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(None, description="Pass as `cursor` for more")


def page_of(found: Sequence[Any], limit: int) -> Page[Any]:
    """`found` was asked for one more than `limit`. Ids never change, so neither does a cursor."""
    return Page(
        items=list(found[:limit]), next=str(found[limit - 1].id) if len(found) > limit else None
    )
