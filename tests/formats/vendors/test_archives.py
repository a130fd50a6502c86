import struct
import zipfile

import pytest

from glycast.domain.errors import InvalidInputError, TooLargeError
from glycast.formats.vendors import exports
from glycast.formats.vendors.findings import Room
from tests.support.vendor_files import plain, read, read_all, zipped

TABLE = plain("2026-03-04 10:00,99")


def with_directory_field(archive, offset, layout, value):
    changed = bytearray(archive)
    struct.pack_into(layout, changed, archive.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def test_a_zip_s_known_files_are_read_and_the_others_named():
    members = {"a/b.csv": TABLE, "in.zip": zipped({"c.csv": TABLE}), "report.pdf": "%PDF"}
    export = read_all(zipped(members | {"__MACOSX/a/._b.csv": "x", ".DS_Store": "x"}))
    assert [file.name for file in export.files] == ["a/b.csv", "in.zip/c.csv"]
    assert export.unread == ["report.pdf"]


def test_one_doubtful_file_stops_the_whole_zip_and_is_named():
    with pytest.raises(InvalidInputError, match=r"^date_order: .*In b\.csv"):
        read_all(zipped({"a.csv": TABLE, "b.csv": plain("03/04/2026 10:00,99")}))


@pytest.mark.parametrize(
    ("archive", "limit"),
    [
        (zipped({f"{n}.csv": "" for n in range(1001)}), "1,000 files"),
        (zipped({f"{n}.zip": zipped({str(m): "" for m in range(600)}) for n in (1, 2)}), "1,000"),
        (zipped({f"{n:060000}": "" for n in range(80)}), "1,000 files"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.csv": TABLE})})}), "may not hold more"),
        (with_directory_field(zipped({"a.csv": TABLE}), 24, "<I", 2**31 + 1), "2 GiB"),
    ],
    ids=["members", "members of inner ZIPs", "directory", "nesting", "inflated size"],
)
def test_a_zip_past_a_limit_is_refused(archive, limit):
    with pytest.raises(TooLargeError, match=limit):
        read(archive)


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (zipped({"a.csv": TABLE})[:-30], "damaged"),
        (with_directory_field(zipped({"a.csv": TABLE * 99}), 24, "<I", 50), "damaged"),
        (with_directory_field(zipped({"a.csv": TABLE}), 8, "<H", 1), "password"),
        (zipped({"a.csv": TABLE}, zipfile.ZIP_BZIP2), "other than Deflate"),
        (zipped({"xl/workbook.xml": ""}), "Save it as CSV"),
    ],
    ids=["cut", "size understated", "encrypted", "bzip2", "xlsx"],
)
def test_a_zip_that_cannot_be_read_is_refused_with_the_cause(archive, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(archive)


def test_the_limit_on_readings_holds_over_all_the_files(monkeypatch):
    monkeypatch.setattr(exports, "Room", lambda: Room(readings=2))
    assert len(read_all(zipped({"a": TABLE, "b": TABLE})).files) == 2
    with pytest.raises(TooLargeError, match="readings"):
        read_all(zipped({"a": TABLE, "b": TABLE, "c": TABLE}))
