"""Draws docs/f1_speed.svg from the table of systems in docs/results.md.

pip install matplotlib && python benchmarks/plot.py
"""

import re
from pathlib import Path

from matplotlib import pyplot

DOCS = Path(__file__).parents[1] / "docs"
PANELS = {"NER": "Entities", "TM": "Relations between mentions"}


def systems():
    """The table's rows, by its headings."""
    text = (DOCS / "results.md").read_text("utf-8")
    table = re.search(r"^\| System \|.*Abstracts/s \|\n(?:\|.*\n)+", text, re.MULTILINE)[0]
    head, _, *rows = ([c.strip(" *") for c in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(head, row, strict=True)) for row in rows]


def number(cell):
    found = re.match(r"\d*\.?\d+", cell)
    return found and float(found[0])


def main():
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "gutbrain", "font.size": 9}
    figure, panels = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for axes, (column, title) in zip(panels, PANELS.items(), strict=True):
        for place, row in enumerate(systems()):
            name, f1, rate = (
                row["System"].replace("`", ""),
                number(row[column]),
                number(row["Abstracts/s"]),
            )
            if f1 and rate:
                axes.plot(rate, f1, "o", color="#b4451f" if name == "Packaged" else "#33608a")
                rise = -12 if place % 2 else 5  # Neighbouring rows may have the same point.
                axes.annotate(name, (rate, f1), (0, rise), textcoords="offset points", ha="center")
            elif f1 and name.startswith("Gut-Instincts' ensemble"):
                axes.axhline(f1, color="grey", linestyle="--")
                axes.annotate(
                    f"{name}, not timed",
                    (0.02, f1),
                    (0, -11),
                    ("axes fraction", "data"),
                    "offset points",
                )
        axes.set(
            xscale="log",
            title=title,
            xlabel="Abstracts a second, on two cores",
            ylabel=f"{column} micro-F1 on dev",
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.25, 0.1)
    figure.savefig(DOCS / "f1_speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
