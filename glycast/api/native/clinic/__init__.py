"""What clinicians work with: triage, notes and reviews."""
