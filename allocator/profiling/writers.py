"""Stacks as other tools read them."""

from collections.abc import Iterator

import orjson

from allocator.profiling.stacks import NOT_SHOWN, ROOT, Stacks


def to_folded(stacks: Stacks) -> Iterator[str]:
    """One line a stack: frames joined by semicolons, a space, and the weight."""
    # The format has no escapes, so its separators cannot stay in a name.
    safe = {name: " ".join(name.replace(";", ":").splitlines()) for name in stacks.names}
    safe[NOT_SHOWN] = NOT_SHOWN
    factor = 1 if stacks.format == "folded" else _factor_to_whole_numbers(stacks)
    # A whole report falls short of 100% too, by up to 0.005 for each row that perf rounded.
    rounding = 0.005 * sum(map(bool, stacks.weights)) if stacks.format == "perf report" else 0
    for stack, weight in stacks.items():
        if stack == (NOT_SHOWN,) and weight <= rounding:
            continue
        number = _decimal(weight) if stacks.format == "folded" else round(weight * factor)
        if number or not weight:
            yield f"{';'.join(map(safe.__getitem__, stack))} {number}\n"


def _decimal(weight: float) -> str:
    return f"{weight:.9f}".rstrip("0").rstrip(".")


def _factor_to_whole_numbers(stacks: Stacks) -> float:
    """Other tools skip a line whose weight has a fraction.

    A report's percentages become samples where they are whole numbers of them, and otherwise
    hundredths of a percent. Any other weights are multiplied by the least power of ten that does.
    """

    def fits(factor: float, rounding: float = 0.0) -> bool:
        scaled = (weight * factor for weight in stacks.weights)
        return all(abs(each - round(each)) <= rounding * factor + 1e-6 for each in scaled)

    if stacks.format == "perf report":
        samples = (stacks.samples or 0) / 100
        return samples if 0 < samples < 10 and fits(samples, 0.025) else 100
    return next(filter(fits, (10**power for power in range(9))), 10**9)


def to_speedscope(stacks: Stacks, name: str) -> Iterator[bytes]:
    """A speedscope file, in pieces: written out, deep stacks are far larger than their tree."""
    names = dict.fromkeys(stacks.names[1:] + [NOT_SHOWN] * bool(stacks.weights[ROOT]))
    index = {name: position for position, name in enumerate(names)}
    known_unit = stacks.unit in ("seconds", "bytes")
    scale = stacks.scale if known_unit else 1
    file = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "offerscope",
        "name": name,
        "shared": {"frames": [{"name": frame} for frame in index]},
    }
    profile = {
        "type": "sampled",
        "name": stacks.event or name,
        "unit": stacks.unit if known_unit else "none",
        "startValue": 0,
        "endValue": stacks.subtotals[ROOT] * scale,
        # What the format has no place for. speedscope passes over it, and our reader takes it.
        "offerscope": {
            "version": 1,
            "scale": stacks.scale,
            "weight": scale,
            **{
                key: getattr(stacks, key)
                for key in ("event", "unit", "samples", "modules", "notes")
            },
        },
    }
    yield orjson.dumps(file)[:-1] + b',"profiles":[' + orjson.dumps(profile)[:-1] + b',"samples":['
    weights: list[float] = []
    for stack, weight in stacks.items():
        yield (b"," if weights else b"") + orjson.dumps([index[frame] for frame in stack])
        weights.append(weight * scale)
    yield b'],"weights":' + orjson.dumps(weights) + b"}]}\n"
