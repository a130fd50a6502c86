"""A summary as Markdown tables, which read as well in a terminal."""

from collections.abc import Sequence
from typing import Any

from glycast.models.forecast.evaluation.backtest import REPORTED_MINUTES

# Each figure's key, title and format.
_ERRORS = (
    ("rmse", "RMSE", ".1f"),
    ("under_persistence", "under persistence", "z.1%"),
    ("mae", "MAE", ".1f"),
)
_MORE_ERRORS = (
    ("mse", "MSE", ".0f"),
    ("mard", "MARD", ".1%"),
    ("lag_minutes", "time lag, min", ".0f"),
)
_HORIZONS = " / ".join(map(str, REPORTED_MINUTES))


def render(title: str, summary: dict[str, Any]) -> str:
    people = len(summary["people"])
    lead = (
        f"## {title}\n\nPeople: {people}. Personal model promoted: {summary['promoted']}. "
        f"More than 1% worse than on the general model: {summary['worse_than_general']}."
    )
    methods, models = summary["methods"], summary["models"]
    tables = [_errors(methods, _ERRORS), _errors(methods, _MORE_ERRORS)]
    tables += [_intervals(methods)] if people > 1 else []
    return "\n\n".join([lead, *tables, _safety(methods), _ours(models), _lows(models)])


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)


def _shown(figure: float | None, spec: str) -> str:
    return "-" if figure is None else format(figure, spec)


def _span(bounds: Sequence[float] | None, spec: str) -> str:
    return " to ".join(format(bound, spec) for bound in bounds) if bounds else "-"


def _bracketed(bounds: Sequence[float] | None, spec: str) -> str:
    return f" ({_span(bounds, spec)})" if bounds else ""


def _errors(methods: dict[str, Any], columns: Sequence[tuple[str, str, str]]) -> str:
    header = [f"mg/dL at {_HORIZONS} min", *(title for _, title, _ in columns)]
    rows = [
        [name]
        + [
            " / ".join(_shown(errors[key], spec) for errors in method["errors"].values())
            for key, _, spec in columns
        ]
        for name, method in methods.items()
    ]
    return markdown_table([header, *rows])


def _intervals(methods: dict[str, Any]) -> str:
    columns = [(minutes, *column) for column in _ERRORS[:2] for minutes in REPORTED_MINUTES[:2]]
    header = ["95% intervals", *(f"{title}, {minutes} min" for minutes, _, title, _ in columns)]
    rows = [
        [
            name,
            *(_span(method["intervals"][minutes][key], spec) for minutes, key, _, spec in columns),
        ]
        for name, method in methods.items()
    ]
    return markdown_table([header, *rows])


def _safety(methods: dict[str, Any]) -> str:
    header = [
        "at 30 min",
        "Parkes A / B / C to E",
        "Clarke A / B / C / D / E",
        "lows warned at 0.5 / 1 / 2 false alarms a day",
    ]
    rows = []
    for name, method in methods.items():
        a, b, *worse = method["parkes_30"].values()
        clarke = " / ".join(f"{share:.1%}" for share in method["clarke_30"].values())
        warned = " / ".join(_shown(share, ".0%") for share in method["warned_at"].values())
        rows.append([name, f"{a:.1%} / {b:.1%} / {sum(worse):.1%}", clarke, warned])
    return markdown_table([header, *rows])


def _ours(models: dict[str, Any]) -> str:
    header = ["", "inside the 80% band", "lows", "warned by default", "false alarms a day", "lead"]
    rows = []
    for kind, model in models.items():
        coverage, rule = model["coverage"].values(), model["default_rule"]
        rows.append(
            [
                kind,
                f"{min(coverage):.1%} to {max(coverage):.1%}",
                f"{rule['events']} in {rule['days']:.0f} days",
                _shown(rule["warned"], ".0%") + _bracketed(rule["warned_interval"], ".0%"),
                _shown(rule["false_alarms_a_day"], ".2f")
                + _bracketed(rule["false_alarms_interval"], ".2f"),
                _shown(rule["median_lead_minutes"], ".0f") + " min",
            ]
        )
    return markdown_table([header, *rows])


def _lows(models: dict[str, Any]) -> str:
    rows = [
        [f"{group['stated']:.1%}", f"{group['happened']:.1%}", f"{group['forecasts']:,}"]
        for group in models["personal"]["calibration"]
    ]
    return markdown_table([["personal chance of a low", "a low followed", "forecasts"], *rows])
