"""One small network, with functions that write it as a file's content and read it back."""

import io

from explorer import signed

EDGES = [("a", "b", 1), ("b", "c", -1), ("a", "c", -1), ("c", "d", 1)]
NET = signed.from_edges(EDGES)
# The same network with the labels 1 to 4, and a weighted adjacency matrix of it.
NUMBERED_NET = signed.from_edges([(1, 2, 1), (2, 3, -1), (1, 3, -1), (3, 4, 1)])
MATRIX = [[0, 2, -1, 0], [2, 0, -3, 0], [-1, -3, 0, 1], [0, 0, 1, 0]]


def read_content(content, **options):
    """Call `signed.read` on an in-memory file with this str or bytes content."""
    content = content.encode() if isinstance(content, str) else content
    return signed.read(io.BytesIO(content), **options)


def format_edge_list(row_template="{},{},{}", plus="1", minus="-1", labels="abcd"):
    """Format EDGES as lines. The template takes the source, target, sign and row number `n`."""
    new_labels = dict(zip("abcd", labels, strict=True))
    lines = [
        row_template.format(new_labels[u], new_labels[v], plus if sign > 0 else minus, n=row_number)
        for row_number, (u, v, sign) in enumerate(EDGES, 1)
    ]
    return "\n".join(lines) + "\n"


def build_workbook(**sheets):
    """Return the content of an .xlsx file, with one sheet of rows for each keyword."""
    import openpyxl

    excel_workbook = openpyxl.Workbook()
    excel_workbook.remove(excel_workbook.active)
    for name, rows in sheets.items():
        worksheet = excel_workbook.create_sheet(name)
        for row in rows:
            worksheet.append(row)
    file = io.BytesIO()
    excel_workbook.save(file)
    return file.getvalue()
