"""What was understood of the input, in words."""

from harness.flows.table import ColumnKind, TableSummary

_CLASSES_LISTED = 30


def understood(about: TableSummary) -> list[str]:
    common = sorted(about.classes.items(), key=lambda item: -item[1])
    classes = ", ".join(f"{name} ({rows:,})" for name, rows in common[:_CLASSES_LISTED])
    more = f" and {len(common) - _CLASSES_LISTED} more" if len(common) > _CLASSES_LISTED else ""
    periods = f", in {len(about.periods)} parts of {', '.join(f'{rows:,}' for rows in about.periods)}"
    others = [name for name, kind in about.kinds.items() if kind is not ColumnKind.ADDRESS]
    nominal = [name for name in others if about.kinds[name] is ColumnKind.NOMINAL]
    return [
        f"Rows: {about.rows:,}{periods if len(about.periods) > 1 else ''}",
        f"Classes in '{about.label}': {classes}{more}",
        f"Address columns: {', '.join(about.addresses)}",
        f"Other columns: {len(others) - len(nominal)} numeric, {len(nominal)} nominal"
        + (f" ({', '.join(nominal)})" if nominal else ""),
        *(f"Left out '{name}': {reason}" for name, reason in about.left_out.items()),
        *about.notes,
    ]
