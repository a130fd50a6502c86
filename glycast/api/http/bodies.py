"""Reading a body by hand, for the routes that take either JSON or a form."""

from typing import Any, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

Shape = TypeVar("Shape", bound=BaseModel)


def is_form(request: Request) -> bool:
    content_type = request.headers.get("content-type", "").lower()
    return content_type.startswith(("multipart/form-data", "application/x-www-form-urlencoded"))


def validated(shape: type[Shape], body: bytes | dict[str, Any]) -> Shape:
    """Bytes are read as JSON."""
    try:
        if isinstance(body, bytes):
            return shape.model_validate_json(body)
        return shape.model_validate(body)
    except ValidationError as invalid:
        errors = [{**error, "loc": ("body", *error["loc"])} for error in invalid.errors()]
        raise RequestValidationError(errors) from None
