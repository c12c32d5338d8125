"""Draws docs/search-times.svg from the first table of docs/performance.md."""

import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
TIME = r" ([\d.]+) (m?s)[^|]*\|"


def main() -> None:
    section = (DOCS / "performance.md").read_text().split("## Search")[1].split("\n#")[0]
    rows = re.findall(rf"^\| ([^|]+) \|{TIME}{TIME}$", section, re.MULTILINE)[::-1]
    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed", "font.size": 9})
    figure = Figure((8, 2.4), layout="constrained")
    names = [name.replace("`", "") for name, *_ in rows]
    for axes, threshold, column in zip(
        figure.subplots(1, 2, sharey=True), (0.75, 0.5), (1, 3), strict=True
    ):
        times = [float(row[column]) * (1 if row[column + 1] == "ms" else 1_000) for row in rows]
        bars = axes.barh(names, times, color=["#9aa4ad"] * (len(rows) - 1) + ["#2b5d8c"], log=True)
        axes.bar_label(bars, [f"{each:,g} ms" for each in times], padding=3)
        axes.set(title=f"Median search at {threshold} (log scale)", xlim=(1, 20_000))
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "search-times.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
