"""The table of zones as an Excel workbook, with a sheet for each level."""

import io
from datetime import datetime
from typing import Any

from lithodask.exports.zone_rows import Row, ZoneColumn
from lithodask.exports.zone_table import ZoneTable

MOST_ROWS = 1_048_575
"""Below the heading of one of Excel's sheets."""
_SHEETS = {"formation": "Formations", "group": "Groups", "well": "Wells"}
_NOT_SHOWN = {"formation": (), "group": ("formation_group",), "well": ("zone", "formation_group")}
_STYLES: dict[str, dict[str, Any]] = {
    "text": {"num_format": "@"},
    "flag": {"align": "center"},
    "length": {"num_format": "#,##0.00"},
    "share": {"num_format": "0.00"},
    "heading": {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#DDE5EE"},
}
_DOUBTFUL = {"bg_color": "#FFF2CC"}
_NOTES = [
    ("Class names", "The thickness that is predicted as that class."),
    ("TVD", "Measured vertically, with no correction for dip. Empty where it is not known."),
    ("Range", "From the model's errors over whole zones of wells that it had not seen."),
    ("Yellow cells", "Over half of the zone is unpredicted, so N/G says little of it."),
]


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    """Never as a formula, a link or a number."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup
        sheet.write_rich_string(row, column, text[0], style, text[1:], style)
    else:
        sheet.write_string(row, column, text, style)


def _write_level(
    sheet: Any, columns: list[ZoneColumn], rows: list[Row], unit: str, styles: dict[str, Any]
) -> None:
    for at, column in enumerate(columns):
        heading = column.heading + f" ({unit})" * (column.kind == "length")
        _write_text(sheet, 0, at, heading, styles["heading"])
        cells = {n: row[column.name] for n, row in enumerate(rows, 1) if _has(row, column)}
        for number, cell in cells.items():
            if column.kind == "text":
                _write_text(sheet, number, at, cell, styles["text"])
            else:
                sheet.write(number, at, cell, styles[column.kind])
        widest = max(map(len, cells.values())) if column.kind == "text" else 0
        sheet.set_column(at, at, min(50, 4 + max(7, widest, *map(len, heading.split()))))
    place = {column.name: at for at, column in enumerate(columns)}
    sheet.set_row(0, 48)
    sheet.freeze_panes(1, place.get("zone", place["well"]) + 1)
    sheet.autofilter(0, 0, len(rows), len(columns) - 1)
    sheet.set_landscape()
    sheet.repeat_rows(0)
    gross, unpredicted = (f"${chr(ord('A') + place[name])}2" for name in ("gross", "unpredicted"))
    rule = {"type": "formula", "criteria": f"=2*{unpredicted}>{gross}", "format": styles["doubt"]}
    last = place.get("net_to_gross", place["unpredicted"])
    sheet.conditional_format(1, place["unpredicted"], len(rows), last, rule)


def _has(row: Row, column: ZoneColumn) -> bool:
    return row.get(column.name) is not None


def _write_notes(sheet: Any, table: ZoneTable, styles: dict[str, Any]) -> None:
    notes = [(f"Net in {field}", ", ".join(classes)) for field, classes in table.net.items()]
    notes += [(column.heading, column.meaning) for column in table.columns if column.meaning]
    for number, (term, meaning) in enumerate([*notes, *_NOTES]):
        _write_text(sheet, number, 0, term, styles["heading"])
        _write_text(sheet, number, 1, meaning, styles["text"])
    sheet.set_column(0, 0, 28)
    sheet.set_column(1, 1, 90)


def workbook_bytes(table: ZoneTable) -> bytes:
    """A sheet leaves out its empty columns. The same table always gives the same bytes."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": "Lithology by zone", "created": datetime(2000, 1, 1)})
        styles = {name: book.add_format(s) for name, s in (_STYLES | {"doubt": _DOUBTFUL}).items()}
        for level, title in _SHEETS.items():
            if rows := [row for row in table.rows if row["level"] == level]:
                hidden = ("level", "depth_unit", *_NOT_SHOWN[level])
                columns = [
                    column
                    for column in table.columns
                    if column.name not in hidden and any(_has(row, column) for row in rows)
                ]
                _write_level(book.add_worksheet(title), columns, rows, table.unit, styles)
        _write_notes(book.add_worksheet("Notes"), table, styles)
    return file.getvalue()
