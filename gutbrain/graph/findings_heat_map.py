"""Counts as a picture: a row for each taxon, and a column for each disorder, host and site."""

import io
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from xml.sax.saxutils import escape

from gutbrain.errors import GutbrainError
from gutbrain.graph.findings_counts import setting
from gutbrain.graph.query import Row

TAXA, SETTINGS = 40, 12

_FONT, _LETTER, _LINE, _MARGIN = 12, 7, 15, 12
_CELL_WIDTH, _CELL_HEIGHT = 104, 20
# Red and blue stay apart for colour-blind readers, and the figures repeat what they say.
_UP, _DOWN, _EVEN = (178, 24, 43), (33, 102, 172), (235, 235, 235)
_INK, _PAPER = "#222222", "#ffffff"
_FULL = 4
_PNG_SCALE = 2


class Box(NamedTuple):
    x: int
    y: int
    fill: str
    conflict: bool


class Label(NamedTuple):
    x: int
    y: int
    text: str
    anchor: Literal["start", "middle", "end"]
    fill: str = _INK


@dataclass
class HeatMap:
    width: int
    height: int
    boxes: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def svg(self) -> str:
        size = f'width="{self.width}" height="{self.height}"'
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {self.width} '
            f'{self.height}" font-family="Helvetica, Arial, sans-serif" font-size="{_FONT}">',
            "<title>Taxa found up or down, by disorder</title>",
            f'<rect {size} fill="{_PAPER}"/>',
        ]
        parts += (
            f'<rect x="{b.x}" y="{b.y}" width="{_CELL_WIDTH - 2}" height="{_CELL_HEIGHT - 2}" '
            f'fill="{b.fill}" stroke="{_INK if b.conflict else "none"}"/>'
            for b in self.boxes
        )
        parts += (
            f'<text x="{t.x}" y="{t.y}" text-anchor="{t.anchor}" fill="{t.fill}">'
            f"{escape(''.join(filter(str.isprintable, t.text)))}</text>"
            for t in self.labels
        )
        return "\n".join([*parts, "</svg>\n"])

    def png(self) -> bytes:
        from PIL import Image, ImageDraw, ImageFont

        scale = _PNG_SCALE
        image = Image.new("RGB", (self.width * scale, self.height * scale), _PAPER)
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(_FONT * scale)
        for x, y, fill, conflict in self.boxes:
            corners = [n * scale for n in (x, y, x + _CELL_WIDTH - 2, y + _CELL_HEIGHT - 2)]
            draw.rectangle(corners, fill, _INK if conflict else None, scale)
        anchors = {"start": "ls", "middle": "ms", "end": "rs"}
        for x, y, text, anchor, fill in self.labels:
            draw.text((x * scale, y * scale), text, fill, font, anchors[anchor])
        image.save(content := io.BytesIO(), "PNG", dpi=(96 * scale, 96 * scale))
        return content.getvalue()


def heat_map(counts: Sequence[Row], most_taxa: int = TAXA) -> HeatMap:
    """The taxa and settings with the most primary studies. The caption tells what is left out."""
    counts = [count for count in counts if count["studies"]]
    if not counts:
        raise GutbrainError("no primary study gives a direction here, so there is nothing to draw")
    by_setting, by_taxon = Counter[tuple[str, str, str]](), Counter[str]()
    for count in counts:
        by_setting[setting(count)] += count["studies"]
    columns = {name: at for at, (name, _) in enumerate(by_setting.most_common(SETTINGS))}
    cells = [count for count in counts if setting(count) in columns]
    for count in cells:
        by_taxon[count["taxon_id"]] += count["studies"]
    rows = {id: at for at, (id, _) in enumerate(by_taxon.most_common(most_taxa))}
    cells = [count for count in cells if count["taxon_id"] in rows]

    taxa = {count["taxon_id"]: textwrap.shorten(count["taxon"], 50) for count in cells}
    headings = [[*textwrap.wrap(name, 16, max_lines=4), *rest] for name, *rest in columns]
    caption = [
        "Primary studies that found the taxon up (+, red), down (-, blue),",
        "unchanged (=) or both up and down (~). A frame marks a conflict.",
        f"Shown: {len(rows)} of {len({count['taxon_id'] for count in counts})} taxa, "
        f"and {len(columns)} of {len(by_setting)} settings.",
    ]
    left = 2 * _MARGIN + _LETTER * max(map(len, taxa.values()), default=0)
    top = _MARGIN + _LINE * max(map(len, headings))
    bottom = top + _CELL_HEIGHT * len(rows) + _MARGIN
    width = max(left + _CELL_WIDTH * len(columns), (_LETTER - 1) * max(map(len, caption)))
    picture = HeatMap(width + _MARGIN, bottom + _LINE * len(caption) + _MARGIN)

    for column, lines in enumerate(headings):
        x = left + _CELL_WIDTH * column + _CELL_WIDTH // 2
        for up, line in enumerate(reversed(lines)):
            picture.labels.append(Label(x, top - 6 - _LINE * up, line, "middle"))
    for id, row in rows.items():
        picture.labels.append(Label(left - 8, top + _CELL_HEIGHT * row + 13, taxa[id], "end"))
    for count in cells:
        x = left + _CELL_WIDTH * columns[setting(count)]
        _draw_cell(picture, count, x, top + _CELL_HEIGHT * rows[count["taxon_id"]])
    for number, line in enumerate(caption, 1):
        picture.labels.append(Label(_MARGIN, bottom + _LINE * number, line, "start"))
    return picture


def _draw_cell(picture: HeatMap, count: Row, x: int, y: int) -> None:
    net = count["up"] - count["down"]
    depth = min(abs(net), _FULL) / _FULL
    shades = zip(_EVEN, _UP if net > 0 else _DOWN, strict=True)
    fill = "#" + "".join(f"{round(pale + depth * (deep - pale)):02x}" for pale, deep in shades)
    signs = {"up": "+", "down": "-", "unchanged": "=", "mixed": "~"}
    text = " ".join(f"{sign}{count[name]}" for name, sign in signs.items() if count[name])
    picture.boxes.append(Box(x, y, fill, count["conflict"]))
    ink = _PAPER if depth > 0.5 else _INK
    picture.labels.append(Label(x + _CELL_WIDTH // 2, y + 13, text, "middle", ink))
