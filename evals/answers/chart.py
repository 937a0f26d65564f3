"""Accuracy and cost side by side, one row of bars for each model."""

# Matplotlib's keyword arguments have no types.
# pyright: reportUnknownMemberType=false

import math
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .report import BySystem, interval, seconds_per_right
from .systems import PEERS

HANDRAIL, VARIANT, PEER = "#1f6feb", "#9ec1f7", "#8c959f"


def save_chart(models: dict[str, BySystem], path: Path) -> None:
    heights = [len(systems) + 1 for systems in models.values()]
    figure = Figure(figsize=(9, 0.32 * sum(heights) + 0.5 * len(models)), layout="constrained")
    grid = figure.subplots(len(models), 2, squeeze=False, sharey="row", height_ratios=heights)
    for (model, systems), (left, right) in zip(models.items(), grid, strict=True):
        _draw(model, systems, left, right)
    # Text stays text, and the same rows give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def _draw(model: str, systems: BySystem, left: Axes, right: Axes) -> None:
    names = [f"{name} (n={len(scored)})" for name, scored in systems.items()]
    colours = [HANDRAIL if name == "handrail" else PEER if name in PEERS else VARIANT for name in systems]
    percents = [100 * sum(one.right for one in scored) / len(scored) for scored in systems.values()]
    left.barh(names, percents, color=colours)
    for place, (percent, scored) in enumerate(zip(percents, systems.values(), strict=True)):
        low, high = (100 * end for end in interval(scored))
        left.hlines(place, low, high, color="#24292f", linewidth=1)
        left.text(high + 1.5, place, f"{percent:.0f}%", va="center")
    left.set(xlim=(0, 112), title=f"{model}: right answers, with 95% interval")
    left.invert_yaxis()

    prices = [seconds_per_right(scored) for scored in systems.values()]
    bars = right.barh(names, [price if math.isfinite(price) else 0 for price in prices], color=colours)
    right.bar_label(bars, [f"{p:.1f}" if math.isfinite(p) else "none right" for p in prices], padding=3)
    right.set(title="Seconds per right answer", xmargin=0.15)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
