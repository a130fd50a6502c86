"""The words with which people take back what they have just said."""

from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.patterns import NUMBER, Patterns, claim, norm_at
from glycast.nlp.text.stance import CLAUSE_BREAKS

CORRECTION = "CORRECTION"
_PAUSES = CLAUSE_BREAKS | {"-", ":", "(", ""}
_WEAK = ("no", "actually", "wait", "rather")
_CUES = Patterns(
    cue=[
        "sorry|oops|nope|actually|wait|no",
        "or rather",
        "i mean|meant",
        "make that|it",
        "scratch|strike|cancel|ignore|delete that",
        ", correction ,|:",
    ]
)
_LEAD_INS = Patterns(lead_in=["it|that was", "its"])


def read_corrections(doc: Doc) -> list[Span]:
    """Each run of such words with its pauses, so that what follows it is the replacement."""
    lead_ins = {span.start: span.end for span in _LEAD_INS.longest(doc)}
    runs: list[Span] = []
    for cue in _CUES.longest(doc):
        start, end = cue.start, cue.end
        continues = bool(runs) and runs[-1].end >= start
        if not continues and (start == 0 or not _is_correction(cue)):
            continue
        if norm_at(doc, end) == "to" or (cue[0].norm == "no" and not _is_correction(cue)):
            continue
        start = runs.pop().start if continues else start
        while norm_at(doc, start - 1) in (",", "-", "."):
            start -= 1
        while norm_at(doc, end) in (",", "-", ".", ":") or end in lead_ins:
            end = lead_ins.get(end, end + 1)
        runs.append(doc[start:end])
    for run in runs:
        claim(run, CORRECTION)
    return runs


def _is_correction(cue: Span) -> bool:
    before, after = norm_at(cue.doc, cue.start - 1), norm_at(cue.doc, cue.end)
    if cue[0].norm == "no":
        return after in (",", "-", ".", NUMBER, "wait", "sorry", "actually", "make", "it", "i")
    if cue[-1].norm == "it":
        return after == NUMBER
    return cue[0].norm not in _WEAK or before in _PAUSES or after in (NUMBER, ",", "no", "make")
