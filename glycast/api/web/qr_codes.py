"""QR codes, for the pages to draw. The text is posted because it holds a secret."""

import segno
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import authenticated_router

router = authenticated_router("/v1", "web")


class QrText(BaseModel):
    # At four bytes a character, this still fits the largest code.
    text: str = Field(min_length=1, max_length=500)


class QrCode(BaseModel):
    rows: list[str] = Field(description="A 1 for each dark module, with the quiet zone")


@router.post("/qr-code", include_in_schema=False)
def make_qr_code(body: QrText) -> QrCode:
    code = segno.make_qr(body.text, error="m")
    return QrCode(rows=["".join(map(str, row)) for row in code.matrix_iter()])
