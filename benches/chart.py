#!/usr/bin/env python3
"""Draws the battle frame from the `compare` benchmark's CSV, read from standard input, as an SVG."""

import csv
import math
import sys

# Each bar's name, its colour, and the contenders whose fastest it shows.
BARS = [
    ("best arena", "#2563eb", ["SlotMap", "DenseSlotMap", "thunderdome"]),
    ("best arena, with spare buffers", "#d97706", ["SlotMap and spares", "DenseSlotMap and spares"]),
    ("Vec, with no handles", "#94a3b8", ["Vec"]),
]
GROUPS = {
    "objects that own buffers": "owning battle for_each_mut",
    "plain objects": "plain battle for_each_mut",
    "plain objects in columns": "plain battle columns",
}
SIZES = [1_000, 10_000, 100_000]
WIDTH, TOP, ROW, BAR, GAP = 760, 92, 44, 12, 14
PAR, DOUBLING = 500, 170  # pixels: where a ratio of 1 is, and how far each doubling goes
GROUP = ROW * len(SIZES) + GAP
HEIGHT = TOP + GROUP * len(GROUPS)


def text(x, y, words, anchor="start", size=12):
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def rectangle(x, y, width, height, colour):
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def frame():
    yield rectangle(0, 0, WIDTH, HEIGHT, "white")
    yield text(16, 26, "The battle frame: Pool's speed over each peer's. Right of the line, Pool is faster.", size=16)
    for place, (name, colour, _) in enumerate(BARS):
        yield rectangle(16 + 240 * place, 42, 12, 12, colour)
        yield text(34 + 240 * place, 52, name)
    for ratio in (0.5, 0.75, 1, 1.5, 2):
        x = PAR + DOUBLING * math.log2(ratio)
        yield rectangle(x, TOP - 6, 1, HEIGHT - TOP, "#0f172a" if ratio == 1 else "#e2e8f0")
        yield text(x, TOP - 12, f"{ratio}×", "middle")


def bars(ratios, top):
    for _, colour, peers in BARS:
        found = [ratios[peer] for peer in peers if peer in ratios]
        if not found:
            continue
        ratio = min(found)
        length = DOUBLING * math.log2(ratio)
        yield rectangle(PAR + min(length, 0), top, max(abs(length), 2), BAR - 1, colour)
        side, anchor = (4, "start") if length >= 0 else (-4, "end")
        yield text(PAR + length + side, top + BAR - 3, f"{ratio:#.2g}", anchor, 10)
        top += BAR


def group(rows, title, workload, top):
    yield text(16, top + BAR + 4, title)
    for place, size in enumerate(SIZES):
        label = f"{size} {workload}"
        if label not in rows:
            sys.exit(f"error: the input has no row '{label}' from `cargo bench --bench compare`")
        yield text(240, top + ROW * place + BAR + 4, f"{size:,}", "end")
        yield from bars(rows[label], top + ROW * place)


def main():
    rows = {}
    for label, contender, _, ratio in list(csv.reader(sys.stdin))[1:]:
        if ratio:
            rows.setdefault(label, {})[contender] = float(ratio)
    shapes = list(frame())
    for place, (title, workload) in enumerate(GROUPS.items()):
        shapes += group(rows, title, workload, TOP + GROUP * place)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif">')
    print("\n".join(shapes))
    print("</svg>")


if __name__ == "__main__":
    main()
