"""What clinicians work with: triage, notes and reviews."""

from glycast.api.native.clinic import notes, triage

ROUTERS = (triage.router, notes.router)
