"""The files inside a ZIP, within limits that are checked before anything is inflated."""

import io
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from glycast.domain.errors import InvalidInputError, TooLargeError
from glycast.formats.vendors.options import MIB

MAX_MEMBERS = 1000
MAX_INFLATED_BYTES = 2048 * MIB
MAX_NESTING = 2
# A ZIP is read from its end, so one inside another is held in memory.
MAX_INNER_ZIP_BYTES = 100 * MIB
_MAX_DIRECTORY_BYTES = 4 * MIB
_TOO_MANY = f"A ZIP may hold at most {MAX_MEMBERS:,} files."
_ENCRYPTED = 0x1

# What reading a damaged ZIP raises.
DAMAGE = (BadZipFile, zlib.error, EOFError)


def is_zip(file: IO[bytes]) -> bool:
    signature = file.read(4)
    file.seek(0)
    return signature in (b"PK\x03\x04", b"PK\x05\x06")


class Unpacking:
    """The limits hold over the upload and every ZIP inside it."""

    def __init__(self, is_unwanted: Callable[[str], bool]) -> None:
        self._is_unwanted = is_unwanted
        self._members = self._inflated_bytes = 0

    def files(
        self, file: IO[bytes], folder: str = "", depth: int = 1
    ) -> Iterator[tuple[str, IO[bytes]]]:
        with _opened(file) as archive:
            members = [m for m in archive.infolist() if not self._is_unwanted(m.filename)]
            self._count(members)
            # In our own export, `reading_devices` then comes before the `readings` that it names.
            for member in sorted(filter(_is_content, members), key=lambda each: each.filename):
                name = folder + member.filename
                with _opened_member(archive, member) as content:
                    if not is_zip(content) or name.lower().endswith((".xlsx", ".docx", ".ods")):
                        yield name, content
                    elif depth == MAX_NESTING:
                        raise TooLargeError("A ZIP may hold ZIPs, but those may not hold more.")
                    elif member.file_size > MAX_INNER_ZIP_BYTES:
                        raise TooLargeError("A ZIP inside a ZIP may be at most 100 MiB.")
                    else:
                        inner = io.BytesIO(content.read(member.file_size))
                        yield from self.files(inner, f"{name}/", depth + 1)

    def _count(self, members: list[ZipInfo]) -> None:
        self._members += len(members)
        # zipfile inflates no more than the size that a member declares.
        self._inflated_bytes += sum(member.file_size for member in members)
        if self._members > MAX_MEMBERS:
            raise TooLargeError(_TOO_MANY)
        if self._inflated_bytes > MAX_INFLATED_BYTES:
            raise TooLargeError("A ZIP may inflate to at most 2 GiB.")
        if any(member.filename in ("xl/workbook.xml", "content.xml") for member in members):
            raise InvalidInputError(
                "This is a spreadsheet's own format. Save it as CSV; from Tidepool, export JSON."
            )


class _SmallReads:
    """zipfile loads a ZIP's whole directory, in one read, before its members can be counted."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.is_open = file, False
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > _MAX_DIRECTORY_BYTES and not self.is_open:
            raise TooLargeError(_TOO_MANY)
        return self._file.read(size)


def _opened(file: IO[bytes]) -> ZipFile:
    guarded = _SmallReads(file)
    try:
        archive = ZipFile(guarded)
    except (ValueError, OSError, NotImplementedError) as error:
        raise BadZipFile from error
    guarded.is_open = True
    return archive


def _opened_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise InvalidInputError("The ZIP has a password. Unpack it, and import its files.")
    # zipfile inflates the other methods without a bound.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InvalidInputError("The ZIP uses a compression other than Deflate. Zip it again.")
    try:
        return archive.open(member)
    except (ValueError, OSError, OverflowError, NotImplementedError) as error:
        raise BadZipFile from error


def _is_content(member: ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    is_file = not member.filename.endswith("/")
    return is_file and "__MACOSX" not in path.parts and not path.name.startswith(".")
