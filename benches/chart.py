#!/usr/bin/env python3
"""Draws the headline rows of the `compare` benchmark, read from standard input, as an SVG."""

import math
import sys

PEERS = {"SlotMap": "#2563eb", "DenseSlotMap": "#0d9488", "hand-written": "#d97706", "Vec": "#94a3b8"}
WORKLOADS = ["game frame", "frame", "burst", "churn", "get", "for 50%"]
WIDTH, TOP, ROW, BAR = 760, 92, 50, 10
PAR, DOUBLING = 320, 84  # pixels: where a ratio of 1 is, and how far each doubling goes


def first_table(lines):
    """The rows of the first table of ratios, as dictionaries by column."""
    rows = []
    for line in lines:
        if line.startswith("|" if rows else "| object |"):
            rows.append([cell.strip(" *") for cell in line.strip().strip("|").split("|")])
        elif rows:
            break
    return [dict(zip(rows[0], row)) for row in rows[2:]]


def text(x, y, words, anchor="start", size=12):
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def rectangle(x, y, width, height, colour):
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def shapes(rows, height):
    yield rectangle(0, 0, WIDTH, height, "white")
    yield text(16, 26, "Pool's speed as a multiple of each peer's, at 100,000 objects", size=16)
    for place, (peer, colour) in enumerate(PEERS.items()):
        yield rectangle(16 + 130 * place, 42, 12, 12, colour)
        yield text(34 + 130 * place, 52, peer)
    for power in range(-2, 5):
        x = PAR + DOUBLING * power
        yield rectangle(x, TOP - 6, 1, height - TOP, "#e2e8f0" if power else "#0f172a")
        yield text(x, TOP - 12, f"{2 ** power:g}×", "middle")
    for place, row in enumerate(rows):
        top = TOP + ROW * place
        yield text(16, top + 2 * BAR + 4, f"{row['object']} {row['workload']}")
        for bar, (peer, colour) in enumerate(PEERS.items()):
            length, y = DOUBLING * math.log2(float(row[peer])), top + BAR * bar
            yield rectangle(PAR + min(length, 0), y, abs(length), BAR - 1, colour)
            side, anchor = (4, "start") if length >= 0 else (-4, "end")
            yield text(PAR + length + side, y + BAR - 2, row[peer], anchor, 9)


def main():
    table = first_table(sys.stdin.read().splitlines())
    rows = [r for kind in ("owning", "plain") for r in table if r["object"] == kind and r["workload"] in WORKLOADS]
    if not rows:
        sys.exit("error: the input has no table from `cargo bench --bench compare`")
    height = TOP + ROW * len(rows) + 4
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif">')
    print("\n".join(shapes(rows, height)))
    print("</svg>")


if __name__ == "__main__":
    main()
