import io
import zipfile
from contextlib import closing

import pytest

from glycast.domain.errors import ConflictError
from glycast.services.privacy import archive
from glycast.services.startup import open_database
from glycast.settings import Settings
from tests.support.contents import contents
from tests.support.filled import MARKER
from tests.support.in_process import ME, Glycast
from tests.support.uploads import ending_now, upload

# Credentials, and what ties the patient to people who have no account over there.
STAYS_BEHIND = {"credentials", "channels", "uploaders", "second_factors"}
STAYS_BEHIND |= {"recovery_codes", "vendor_links"}
STAYS_BEHIND |= {"shares", "invitations", "notes", "reviews"}
STAYS_BEHIND |= {"alert_deliveries"}


def rows_of(db, key):
    return {
        name: [
            {column: value for column, value in row.items() if column != "patient_key"}
            for row in rows
            if key in (row.get("patient_key"), row.get("user_key"))
        ]
        for name, rows in contents(db).items()
    }


def test_an_export_holds_all_of_one_patient_and_moves_to_another_glycast(glycast, filled, tmp_path):
    other = glycast.add_user(email="other@example.org")
    upload(other, ending_now([333]))
    exported = filled.get(f"{ME}/export").content
    held = rows_of(glycast.db, filled.user.key)
    # An upload that has been read waits there only to be deleted.
    held["import_files"] = []
    with zipfile.ZipFile(io.BytesIO(exported)) as members:
        texts = {name: members.read(name).decode() for name in members.namelist()}
    for name, rows in held.items():
        assert (
            len(texts.get(f"tables/{name}.jsonl", "").splitlines()) == len(rows) or name == "users"
        )
    assert filled.clinician.user.email in texts["tables/notes.jsonl"]
    for private in ["argon2", other.user.email, "secret-path", *filled.secrets]:
        assert private not in "".join(texts.values())

    (file := tmp_path / "export.zip").write_bytes(exported)
    settings = Settings(data_dir=tmp_path / "elsewhere")
    with closing(open_database(settings)) as db:
        Glycast(settings, db).add_user()
        Glycast(settings, db).add_user("admin")
        moved = archive.adopt(db, file, tmp_path)
        assert (moved.name, moved.model_version) == (MARKER, 1)
        assert rows_of(db, moved.key) == held | {name: [] for name in STAYS_BEHIND}
        with pytest.raises(ConflictError):
            archive.adopt(db, file, tmp_path)
