"""Draws the table of rates as an SVG bar chart."""

from html import escape

WIDTH, TOP, ROW_HEIGHT, BAR_HEIGHT = 820, 66, 48, 16
BARS_LEFT, LONGEST_BAR = 262, 400
OURS, PEER, INK, FAINT = "#1f6feb", "#afb8c1", "#1f2328", "#59636e"


def text(x, y, words, anchor="start", colour=INK, style=""):
    return (f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{colour}"{style}>'
            f"{escape(words)}</text>")


def bar(y, label, rate, length, fill, colour):
    return [text(BARS_LEFT - 10, y + 12, label, "end", colour),
            f'<rect x="{BARS_LEFT}" y="{y}" width="{length:.1f}" height="{BAR_HEIGHT}" '
            f'fill="{fill}"/>',
            text(BARS_LEFT + length + 6, y + 12, rate, colour=colour)]


def pair(y, row):
    """Rates differ a hundredfold between rows, so each pair has its own scale."""
    ours, peer = (int(row[column].replace(",", "")) for column in ("Draws/s", "Its draws/s"))
    scale = LONGEST_BAR / max(ours, peer)
    return [f'<path d="M16 {y - 7}H{WIDTH - 16}" stroke="#e6eaef"/>',
            *bar(y, row["micro-seq"], row["Draws/s"], ours * scale, OURS, INK),
            *bar(y + BAR_HEIGHT + 2, row["Beside"], row["Its draws/s"], peer * scale, PEER, FAINT),
            text(WIDTH - 16, y + 22, f"{row['Ratio']}×", "end",
                 style=' font-size="15" font-weight="bold"')]


def draw(rows):
    """`rows` are the table's lines, each a dict by column heading."""
    height = TOP + ROW_HEIGHT * len(rows)
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(16, 26, "Draws a second", style=' font-size="17" font-weight="bold"'),
        text(16, 46, "micro-seq in blue, what it is compared with in grey. "
                     "Each pair has its own scale.", colour=FAINT),
        text(WIDTH - 16, 46, "Ratio", "end", FAINT),
        *(shape for index, row in enumerate(rows) for shape in pair(TOP + ROW_HEIGHT * index, row)),
        "</svg>\n"])
