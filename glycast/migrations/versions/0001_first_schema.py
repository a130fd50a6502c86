"""First schema"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "nights",
        sa.Column("midnight", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("midnight", name=op.f("pk_nights")),
    )
    op.create_table(
        "password_attempts",
        sa.Column("email_digest", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
    )
    with op.batch_alter_table("password_attempts", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_password_attempts_email_digest"), ["email_digest"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_password_attempts_time"), ["time"], unique=False)

    op.create_table(
        "risk_cohort",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("traits", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_risk_cohort")),
    )
    op.create_table(
        "scrubs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("requested_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_scrubs")),
    )
    op.create_table(
        "teams",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_teams")),
    )
    op.create_table(
        "users",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("role", sa.String(length=32), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("unit", sa.String(length=32), nullable=False),
        sa.Column("diabetes_type", sa.String(length=32), nullable=True),
        sa.Column("targets", sa.String(length=32), nullable=True),
        sa.Column("model_version", sa.Integer(), nullable=True),
        sa.Column("model_sha256", sa.Text(), nullable=True),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("invited_by_key", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("new_data_since", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_users")),
        sa.UniqueConstraint("email", name=op.f("uq_users_email")),
        sa.UniqueConstraint("id", name=op.f("uq_users_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("users", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_users_new_data_since"), ["new_data_since"], unique=False
        )

    op.create_table(
        "activities",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("start", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("end", sa.BigInteger(), nullable=False),
        sa.Column("label", sa.String(length=32), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_activities_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", "start", name=op.f("pk_activities")),
    )
    op.create_table(
        "activity",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Integer(), nullable=False),
        sa.Column("steps", sa.Integer(), nullable=True),
        sa.Column("counts", sa.Double(), nullable=True),
        sa.Column("heart_rate", sa.Double(), nullable=True),
        sa.Column("status", sa.String(length=32), nullable=True),
        sa.Column("source", sa.String(length=32), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("changed_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_activity_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_activity")),
    )
    with op.batch_alter_table("activity", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_activity_patient_key_changed_ms"),
            ["patient_key", "changed_ms"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_activity_patient_key_merged_into"),
            ["patient_key", "merged_into"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_activity_patient_key_sender"), ["patient_key", "sender"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_activity_patient_key_time_id"),
            ["patient_key", "time", "id"],
            unique=False,
        )

    op.create_table(
        "alerts",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(length=32), nullable=False),
        sa.Column("raised_at", sa.BigInteger(), nullable=False),
        sa.Column("reading_time", sa.BigInteger(), nullable=True),
        sa.Column("mg_dl", sa.Double(), nullable=True),
        sa.Column("snoozed_until", sa.BigInteger(), nullable=False),
        sa.Column("times_sent", sa.Integer(), nullable=False),
        sa.Column("escalate_at", sa.BigInteger(), nullable=True),
        sa.Column("escalated_at", sa.BigInteger(), nullable=True),
        sa.Column("acknowledged_at", sa.BigInteger(), nullable=True),
        sa.Column("acknowledged_by", sa.Text(), nullable=True),
        sa.Column("ended_at", sa.BigInteger(), nullable=True),
        sa.Column("repeat_at", sa.BigInteger(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_alerts_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_alerts")),
    )
    with op.batch_alter_table("alerts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_alerts_escalate_at"), ["escalate_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_alerts_patient_key_active"), ["patient_key", "active"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_alerts_patient_key_raised_at_id"),
            ["patient_key", "raised_at", "id"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_alerts_repeat_at"), ["repeat_at"], unique=False)

    op.create_table(
        "audit",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("slot", sa.BigInteger(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("role", sa.String(length=32), nullable=False),
        sa.Column("first_at", sa.BigInteger(), nullable=False),
        sa.Column("last_at", sa.BigInteger(), nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_audit_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", "slot", "email", "action", name=op.f("pk_audit")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "channels",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("user_key", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("delivered_at", sa.BigInteger(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_key"], ["users.key"], name=op.f("fk_channels_user_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_channels")),
    )
    with op.batch_alter_table("channels", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_channels_user_key"), ["user_key"], unique=False)

    op.create_table(
        "credentials",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("user_key", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(length=32), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_key"], ["users.key"], name=op.f("fk_credentials_user_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_credentials")),
        sa.UniqueConstraint("digest", name=op.f("uq_credentials_digest")),
    )
    with op.batch_alter_table("credentials", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_credentials_user_key"), ["user_key"], unique=False)

    op.create_table(
        "daily_errors",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("day", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(length=32), nullable=False),
        sa.Column("minutes", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("forecasts", sa.Integer(), nullable=False),
        sa.Column("mae_mg_dl", sa.Double(), nullable=False),
        sa.Column("mse_mg_dl_squared", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_daily_errors_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "patient_key", "day", "kind", "minutes", name=op.f("pk_daily_errors")
        ),
    )
    op.create_table(
        "doses",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(length=32), nullable=False),
        sa.Column("units", sa.Double(), nullable=True),
        sa.Column("units_per_hour", sa.Double(), nullable=True),
        sa.Column("duration_minutes", sa.Double(), nullable=True),
        sa.Column("brand", sa.Text(), nullable=True),
        sa.Column("source", sa.String(length=32), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("changed_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_doses_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_doses")),
    )
    with op.batch_alter_table("doses", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_doses_patient_key_changed_ms"),
            ["patient_key", "changed_ms"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_doses_patient_key_merged_into"),
            ["patient_key", "merged_into"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_doses_patient_key_sender"), ["patient_key", "sender"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_doses_patient_key_time_id"), ["patient_key", "time", "id"], unique=False
        )

    op.create_table(
        "events",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(length=32), nullable=False),
        sa.Column("mg_dl", sa.Double(), nullable=True),
        sa.Column("ketones_mmol_l", sa.Double(), nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("source", sa.String(length=32), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("changed_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_events_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_events")),
    )
    with op.batch_alter_table("events", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_events_patient_key_changed_ms"),
            ["patient_key", "changed_ms"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_events_patient_key_merged_into"),
            ["patient_key", "merged_into"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_events_patient_key_sender"), ["patient_key", "sender"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_events_patient_key_time_id"), ["patient_key", "time", "id"], unique=False
        )

    op.create_table(
        "forecasts",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("based_on", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(length=32), nullable=False),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("points", sa.LargeBinary(), nullable=True),
        sa.Column("low_probability", sa.Double(), nullable=True),
        sa.Column("low_warning", sa.Boolean(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_forecasts_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", "based_on", "kind", name=op.f("pk_forecasts")),
    )
    op.create_table(
        "imports",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("once_key", sa.Text(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("status", sa.String(length=32), nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("size_bytes", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("items_done", sa.BigInteger(), nullable=False),
        sa.Column("senders", sa.JSON(), nullable=False),
        sa.Column("summary", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_imports_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_imports")),
        sa.UniqueConstraint(
            "patient_key", "once_key", name=op.f("uq_imports_patient_key_once_key")
        ),
    )
    with op.batch_alter_table("imports", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_imports_patient_key_created_at"),
            ["patient_key", "created_at"],
            unique=False,
        )

    op.create_table(
        "invitations",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("team_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_invitations_patient_key"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name=op.f("fk_invitations_team_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", "team_id", name=op.f("pk_invitations")),
    )
    with op.batch_alter_table("invitations", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_invitations_team_id"), ["team_id"], unique=False)

    op.create_table(
        "jobs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.String(length=32), nullable=False),
        sa.Column("queue", sa.String(length=32), nullable=False),
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("once_key", sa.Text(), nullable=True),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("status", sa.String(length=32), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("result", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("finished_at", sa.BigInteger(), nullable=True),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_jobs_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
        sa.UniqueConstraint(
            "patient_key", "kind", "once_key", name=op.f("uq_jobs_patient_key_kind_once_key")
        ),
    )
    with op.batch_alter_table("jobs", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_jobs_finished_at"), ["finished_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_jobs_queue_priority_due_at"),
            ["queue", "priority", "due_at"],
            unique=False,
        )

    op.create_table(
        "logs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("once_key", sa.Text(), nullable=True),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("status", sa.String(length=32), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("draft", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("confirmed", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("confirmation_number", sa.Integer(), nullable=True),
        sa.Column("meal_digest", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("audio", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_logs_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_logs")),
        sa.UniqueConstraint("patient_key", "once_key", name=op.f("uq_logs_patient_key_once_key")),
    )
    with op.batch_alter_table("logs", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_logs_patient_key_confirmation_number"),
            ["patient_key", "confirmation_number"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_logs_patient_key_meal_digest"),
            ["patient_key", "meal_digest"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_logs_patient_key_time_id"), ["patient_key", "time", "id"], unique=False
        )

    op.create_table(
        "meals",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("carbs_g", sa.Double(), nullable=False),
        sa.Column("protein_g", sa.Double(), nullable=True),
        sa.Column("fat_g", sa.Double(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("source", sa.String(length=32), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("changed_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_meals_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_meals")),
    )
    with op.batch_alter_table("meals", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_meals_patient_key_changed_ms"),
            ["patient_key", "changed_ms"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_meals_patient_key_merged_into"),
            ["patient_key", "merged_into"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_meals_patient_key_sender"), ["patient_key", "sender"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_meals_patient_key_time_id"), ["patient_key", "time", "id"], unique=False
        )

    op.create_table(
        "model_versions",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("trained_until", sa.BigInteger(), nullable=True),
        sa.Column("figures", sa.JSON(), nullable=False),
        sa.Column("manifest", sa.JSON(), nullable=False),
        sa.Column("tflite", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_model_versions_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", "version", name=op.f("pk_model_versions")),
    )
    op.create_table(
        "motion_models",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("manifest", sa.JSON(), nullable=False),
        sa.Column("tflite", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_motion_models_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", name=op.f("pk_motion_models")),
    )
    op.create_table(
        "motion_recordings",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("start", sa.BigInteger(), nullable=False),
        sa.Column("end", sa.BigInteger(), nullable=False),
        sa.Column("label", sa.String(length=32), nullable=True),
        sa.Column("hz", sa.Double(), nullable=False),
        sa.Column("columns", sa.Integer(), nullable=False),
        sa.Column("samples", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_motion_recordings_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_motion_recordings")),
    )
    op.create_table(
        "motion_uploads",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("start", sa.BigInteger(), nullable=False),
        sa.Column("end", sa.BigInteger(), nullable=False),
        sa.Column("label", sa.String(length=32), nullable=True),
        sa.Column("hz", sa.Double(), nullable=False),
        sa.Column("columns", sa.Integer(), nullable=False),
        sa.Column("samples", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_motion_uploads_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_motion_uploads")),
    )
    op.create_table(
        "motion_uprights",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("direction", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_motion_uprights_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", name=op.f("pk_motion_uprights")),
    )
    op.create_table(
        "nightscout_copies",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("collection", sa.String(length=32), nullable=False),
        sa.Column("before_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_nightscout_copies_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "patient_key", "site", "collection", name=op.f("pk_nightscout_copies")
        ),
    )
    op.create_table(
        "nightscout_documents",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("collection", sa.String(length=32), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("time_ms", sa.BigInteger(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("content_key", sa.Text(), nullable=False),
        sa.Column("own_key", sa.Text(), nullable=True),
        sa.Column("identifier", sa.Text(), nullable=True),
        sa.Column("alias", sa.Text(), nullable=True),
        sa.Column("echo_of", sa.Text(), nullable=True),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("changed_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_nightscout_documents_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "patient_key", "collection", "id", name=op.f("pk_nightscout_documents")
        ),
    )
    with op.batch_alter_table("nightscout_documents", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_nightscout_documents_patient_key_collection_alias"),
            ["patient_key", "collection", "alias"],
            unique=False,
            sqlite_where=sa.text("alias IS NOT NULL"),
            postgresql_where=sa.text("alias IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_nightscout_documents_patient_key_collection_changed_ms"),
            ["patient_key", "collection", "changed_ms"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_nightscout_documents_patient_key_collection_echo_of"),
            ["patient_key", "collection", "echo_of"],
            unique=False,
            sqlite_where=sa.text("echo_of IS NOT NULL"),
            postgresql_where=sa.text("echo_of IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_nightscout_documents_patient_key_collection_identifier"),
            ["patient_key", "collection", "identifier"],
            unique=False,
            sqlite_where=sa.text("identifier IS NOT NULL"),
            postgresql_where=sa.text("identifier IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_nightscout_documents_patient_key_collection_own_key"),
            ["patient_key", "collection", "own_key"],
            unique=False,
            sqlite_where=sa.text("own_key IS NOT NULL"),
            postgresql_where=sa.text("own_key IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_nightscout_documents_patient_key_collection_time_ms"),
            ["patient_key", "collection", "time_ms"],
            unique=False,
        )

    op.create_table(
        "notes",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("clinician_key", sa.Integer(), nullable=False),
        sa.Column("once_key", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["clinician_key"],
            ["users.key"],
            name=op.f("fk_notes_clinician_key"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_notes_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_notes")),
        sa.UniqueConstraint("id", name=op.f("uq_notes_id")),
        sa.UniqueConstraint(
            "patient_key",
            "clinician_key",
            "once_key",
            name=op.f("uq_notes_patient_key_clinician_key_once_key"),
        ),
    )
    with op.batch_alter_table("notes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_notes_clinician_key"), ["clinician_key"], unique=False)

    op.create_table(
        "reading_claims",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("import_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_reading_claims_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", "time", "import_id", name=op.f("pk_reading_claims")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "readings",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("mg_dl", sa.Double(), nullable=False),
        sa.Column("source", sa.String(length=32), nullable=False),
        sa.Column("corrected_from_mg_dl", sa.Double(), nullable=True),
        sa.Column("deleted", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("sender", sa.Text(), server_default="", nullable=False),
        sa.Column("document", sa.Text(), nullable=True),
        sa.Column("changed_ms", sa.BigInteger(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_readings_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "patient_key", "time", name=op.f("pk_readings"), postgresql_include=["mg_dl", "deleted"]
        ),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("readings", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_readings_patient_key_changed_ms"),
            ["patient_key", "changed_ms"],
            unique=False,
        )

    op.create_table(
        "refused_uploads",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("received_at", sa.BigInteger(), nullable=False),
        sa.Column("collection", sa.String(length=32), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_refused_uploads_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_refused_uploads")),
    )
    with op.batch_alter_table("refused_uploads", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_refused_uploads_patient_key_received_at_id"),
            ["patient_key", "received_at", "id"],
            unique=False,
        )

    op.create_table(
        "reviews",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("clinician_key", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("flags", sa.Text(), nullable=False),
        sa.Column("last_very_low", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["clinician_key"],
            ["users.key"],
            name=op.f("fk_reviews_clinician_key"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_reviews_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", "clinician_key", name=op.f("pk_reviews")),
    )
    with op.batch_alter_table("reviews", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_reviews_clinician_key"), ["clinician_key"], unique=False
        )

    op.create_table(
        "saved_foods",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("carbs_g", sa.Double(), nullable=False),
        sa.Column("grams", sa.Double(), nullable=True),
        sa.Column("protein_g", sa.Double(), nullable=True),
        sa.Column("fat_g", sa.Double(), nullable=True),
        sa.Column("kcal", sa.Double(), nullable=True),
        sa.Column("glycemic_index", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_saved_foods_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_saved_foods")),
    )
    op.create_table(
        "second_factors",
        sa.Column("user_key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("last_step", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_key"], ["users.key"], name=op.f("fk_second_factors_user_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_key", name=op.f("pk_second_factors")),
    )
    op.create_table(
        "shares",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("reader_key", sa.Integer(), nullable=True),
        sa.Column("team_id", sa.Text(), nullable=True),
        sa.Column("scope", sa.String(length=32), nullable=False),
        sa.Column("ends_at", sa.BigInteger(), nullable=True),
        sa.Column("alerts", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_shares_patient_key"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["reader_key"], ["users.key"], name=op.f("fk_shares_reader_key"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name=op.f("fk_shares_team_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shares")),
        sa.UniqueConstraint(
            "patient_key", "reader_key", name=op.f("uq_shares_patient_key_reader_key")
        ),
        sa.UniqueConstraint("patient_key", "team_id", name=op.f("uq_shares_patient_key_team_id")),
    )
    with op.batch_alter_table("shares", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_shares_reader_key"), ["reader_key"], unique=False)
        batch_op.create_index(batch_op.f("ix_shares_team_id"), ["team_id"], unique=False)

    op.create_table(
        "sleep",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("end", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.String(length=32), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("changed_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_sleep_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", "id", name=op.f("pk_sleep")),
    )
    with op.batch_alter_table("sleep", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_sleep_patient_key_changed_ms"),
            ["patient_key", "changed_ms"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_sleep_patient_key_merged_into"),
            ["patient_key", "merged_into"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_sleep_patient_key_sender"), ["patient_key", "sender"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_sleep_patient_key_time_id"), ["patient_key", "time", "id"], unique=False
        )

    op.create_table(
        "stamps",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("last_ms", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_stamps_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", name=op.f("pk_stamps")),
    )
    op.create_table(
        "team_members",
        sa.Column("user_key", sa.Integer(), nullable=False),
        sa.Column("team_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name=op.f("fk_team_members_team_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_key"], ["users.key"], name=op.f("fk_team_members_user_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_key", "team_id", name=op.f("pk_team_members")),
    )
    with op.batch_alter_table("team_members", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_team_members_team_id"), ["team_id"], unique=False)

    op.create_table(
        "uploaders",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("share_treatments", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("last_seen_at", sa.BigInteger(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("signing_secret", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_uploaders_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_uploaders")),
        sa.UniqueConstraint("digest", name=op.f("uq_uploaders_digest")),
    )
    with op.batch_alter_table("uploaders", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_uploaders_patient_key"), ["patient_key"], unique=False)

    op.create_table(
        "watches",
        sa.Column("patient_key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("rules", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("silence_due_at", sa.BigInteger(), nullable=True),
        sa.Column("changes", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_watches_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", name=op.f("pk_watches")),
    )
    with op.batch_alter_table("watches", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_watches_silence_due_at"), ["silence_due_at"], unique=False
        )

    op.create_table(
        "weeks",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("claim", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=True),
        sa.Column("valid_from", sa.BigInteger(), nullable=True),
        sa.Column("valid_until", sa.BigInteger(), nullable=True),
        sa.Column("figures", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["patient_key"], ["users.key"], name=op.f("fk_weeks_patient_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("patient_key", name=op.f("pk_weeks")),
    )
    op.create_table(
        "import_files",
        sa.Column("import_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("deflated", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["import_id"],
            ["imports.id"],
            name=op.f("fk_import_files_import_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["patient_key"],
            ["users.key"],
            name=op.f("fk_import_files_patient_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("import_id", "number", name=op.f("pk_import_files")),
    )
    with op.batch_alter_table("import_files", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_import_files_patient_key"), ["patient_key"], unique=False
        )
