"""The shape of every list."""

from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field

T = TypeVar("T")
LARGEST = 2**53

Cursor = Annotated[int | None, Query(ge=0, le=LARGEST, description="The last page's `next`")]


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(None, description="Pass as `cursor` for more")
