"""A flamegraph as a plain SVG picture, with no script in it."""

import re
import zlib
from collections.abc import Iterator
from html import escape

from allocator.profiling.costs import format_cost, scales
from allocator.profiling.flame import Flame, FlameFrame, FlameSide, Viewport
from allocator.profiling.names import package_of, short_name
from allocator.profiling.stacks import Stacks

WIDTH, MARGIN, HEAD, ROW, LETTER = 1200, 10, 52, 17, 6.7
MAX_FRAMES = 30_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_svg(
    stacks: Stacks, title: str, before: Stacks | None = None, normalise: bool = False
) -> Iterator[str]:
    """The flamegraph of `stacks`, or of its difference from `before`."""
    if before is None:
        sides, unit = [FlameSide(stacks, stacks.scale)], stacks.unit
        caption = format_cost(stacks.total, unit)
        if stacks.samples and unit != "samples":
            caption += f" in {format_cost(stacks.samples, 'samples')}"
    else:
        sides = list(map(FlameSide, (before, stacks), scales(before, stacks, normalise)))
        unit = "percent" if normalise else stacks.unit
        caption = "Width is before and after together. Orange grew, blue shrank, dashed vanished."
    flame = Flame(sides)
    visible = flame.frames_in(Viewport(columns=4 * WIDTH), MAX_FRAMES)
    height = HEAD + visible.rows * ROW + MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="monospace" font-size="11">\n'
        f'<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<text x="{MARGIN}" y="22" font-size="16">{_text(title)}</text>\n'
        f'<text x="{MARGIN}" y="40" fill="#555">{_text(caption)}</text>\n'
    )
    for frame in visible.frames:
        yield _draw(frame, flame.root.width or 1, unit, stacks.modules)
    yield "</svg>\n"


def _draw(frame: FlameFrame, whole: float, unit: str, modules: dict[str, str]) -> str:
    pixels = (WIDTH - 2 * MARGIN) / whole
    x, y, width = MARGIN + frame.start * pixels, HEAD + frame.depth * ROW, frame.width * pixels
    costs = " → ".join(format_cost(total, unit) for total in frame.totals)
    if len(frame.totals) == 1:
        costs += f", {frame.width / whole:.1%}"
        package = package_of(frame.name) or modules.get(frame.name, "")
        paint = f'fill="hsl({(30 + zlib.crc32(package.encode())) % 360},60%,78%)"'
    else:
        paint = _change_paint(*frame.totals)
    name, room = short_name(frame.name), int((width - 6) / LETTER)
    label = name if len(name) <= room else name[: room - 1] + "…"
    return (
        f"<g><title>{_text(frame.name[:1000])}: {_text(costs)}</title>"
        f'<rect x="{x:.2f}" y="{y}" width="{max(width - 0.5, 0.2):.2f}" '
        f'height="{ROW - 1}" {paint}/>'
        + (f'<text x="{x + 3:.2f}" y="{y + 12}">{_text(label)}</text>' if room > 2 else "")
        + "</g>\n"
    )


def _change_paint(before: float, after: float) -> str:
    change = (after - before) / (max(before, after) or 1)
    hue, strength = 22 if change > 0 else 210, abs(change)
    paint = f'fill="hsl({hue},{strength * 85:.0f}%,{90 - strength * 20:.0f}%)"'
    return paint if after else f'{paint} stroke="#246" stroke-dasharray="3 2"'


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))
