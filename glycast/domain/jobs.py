"""Work that is done off the request path."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

from glycast.domain.time import MINUTE, Instant


class Queue(StrEnum):
    """Apart, so that a long training or a slow LLM never delays an alert."""

    ALERTS = "alerts"
    NOTIFICATIONS = "notifications"
    FORECASTS = "forecasts"
    MEALS = "meals"
    LLM = "llm"
    SPEECH = "speech"
    PHOTOS = "photos"
    TRAINING = "training"
    IMPORTS = "imports"


class QueuePolicy(NamedTuple):
    # Training and speech keep a core busy, so they scale by processes. Senders mostly wait.
    threads: int = 1
    # How many of one patient's jobs, and of those for one outside host, may be under way at once.
    patient_share: int | None = 1
    destination_share: int | None = None
    # How many jobs a thread takes at once, to share their reads and their commit.
    batch_size: int = 1
    # After a batch that was not full, the next gathers for this long. A lone job does not wait.
    gather_seconds: float = 0
    # An alert may depend on it, so its workers read the jobs table and never wait for a broker.
    is_live: bool = False


QUEUES = {
    Queue.ALERTS: QueuePolicy(2, None, batch_size=100, gather_seconds=0.15, is_live=True),
    Queue.NOTIFICATIONS: QueuePolicy(128, patient_share=10, destination_share=24, is_live=True),
    Queue.FORECASTS: QueuePolicy(1, None, batch_size=100, gather_seconds=0.5, is_live=True),
    Queue.MEALS: QueuePolicy(2),
    Queue.LLM: QueuePolicy(16, patient_share=4),
    Queue.SPEECH: QueuePolicy(),
    Queue.PHOTOS: QueuePolicy(),
    Queue.TRAINING: QueuePolicy(),
    Queue.IMPORTS: QueuePolicy(),
}
LIVE_QUEUES = tuple(queue for queue in Queue if QUEUES[queue].is_live)
BROKERED_QUEUES = tuple(queue for queue in Queue if not QUEUES[queue].is_live)


class Priority(IntEnum):
    """Within a queue, the lowest goes first. The numbers are stored."""

    CRITICAL = -2
    HIGH = -1
    NORMAL = 0
    NIGHTLY = 1


class JobKind(StrEnum):
    ALERT = "alert"
    NOTIFY = "notify"
    FORECAST = "forecast"
    SCORE = "score"
    TRAIN = "train"
    TRANSCRIBE = "transcribe"
    DRAFT = "draft"
    REFINE = "refine"
    IMPORT = "import"
    EXPIRE = "expire"
    MAIL_RESET = "mail_reset"
    RECOGNISE = "recognise"
    TEACH = "teach"
    READ_PACKET = "read_packet"


class JobPolicy(NamedTuple):
    queue: Queue
    time_limit_seconds: int
    # Nobody holds the id of the most frequent jobs, so their rows go as soon as they are done.
    keep_when_done: bool = True
    # Counted when claimed, so a job that kills its worker runs out of them too.
    attempts: int = 5


POLICIES = {
    JobKind.ALERT: JobPolicy(Queue.ALERTS, MINUTE, keep_when_done=False),
    # A quarter of an hour of tries.
    JobKind.NOTIFY: JobPolicy(Queue.NOTIFICATIONS, 5 * MINUTE, keep_when_done=False, attempts=20),
    JobKind.FORECAST: JobPolicy(Queue.FORECASTS, MINUTE, keep_when_done=False),
    JobKind.SCORE: JobPolicy(Queue.TRAINING, 5 * MINUTE),
    JobKind.TRAIN: JobPolicy(Queue.TRAINING, 15 * MINUTE),
    JobKind.IMPORT: JobPolicy(Queue.IMPORTS, 60 * MINUTE),
    JobKind.RECOGNISE: JobPolicy(Queue.IMPORTS, 10 * MINUTE),
    JobKind.TEACH: JobPolicy(Queue.TRAINING, 15 * MINUTE),
    JobKind.REFINE: JobPolicy(Queue.LLM, 2 * MINUTE, attempts=8),
    JobKind.EXPIRE: JobPolicy(Queue.TRAINING, 60 * MINUTE, keep_when_done=False),
    JobKind.MAIL_RESET: JobPolicy(Queue.NOTIFICATIONS, 5 * MINUTE, keep_when_done=False),
    # Apart from speech, so that no process holds both of their models.
    JobKind.READ_PACKET: JobPolicy(Queue.PHOTOS, 2 * MINUTE),
    # The first of each may have to download the speech model or the food table.
    JobKind.TRANSCRIBE: JobPolicy(Queue.SPEECH, 30 * MINUTE),
    JobKind.DRAFT: JobPolicy(Queue.MEALS, 10 * MINUTE),
}


class JobStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    kind: JobKind
    patient_key: int
    payload: dict[str, Any]
    status: JobStatus
    attempts: int
    progress: float
    result: dict[str, Any] | None
    error: str | None
    created_at: Instant
