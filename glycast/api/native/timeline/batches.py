"""Batches whose items stand or fall one by one."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BaseModel, Field, SkipValidation, ValidationError

from glycast.api.http.problems import field_error
from glycast.domain.ingest import Unreadable
from glycast.domain.limits import MAX_BATCH_ITEMS

Shape = TypeVar("Shape", bound=BaseModel)
T = TypeVar("T")

# Documented with the item's shape, but left unread: one bad item must not fail the request.
Items: TypeAlias = Annotated[list[SkipValidation[Shape]], Field(max_length=MAX_BATCH_ITEMS)]


def read_items(
    unread: list[Any], shape: type[Shape], convert: Callable[[Shape], T]
) -> list[T | Unreadable]:
    validate = shape.__pydantic_validator__.validate_python
    items: list[T | Unreadable] = []
    for item in unread:
        try:
            if not isinstance(item, dict):
                raise ValueError("must be a JSON object")
            items.append(convert(validate(item)))
        except ValidationError as invalid:
            causes = (field_error(error["loc"], error) for error in invalid.errors())
            items.append(Unreadable("; ".join(map(str, causes))))
        except ValueError as error:
            items.append(Unreadable(str(error)))
    return items
