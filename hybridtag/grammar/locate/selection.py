"""Choosing among matches, and rewriting a text with them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hybridtag.grammar.match import matcher


class Located(NamedTuple):
    start: int
    end: int
    output: str


# Of a rewritten text: start, end, how much longer than the original it is, and the next stage's matches in it.
_Stretch = tuple[int, int, int, list[Located]]


def select(paths: Iterable[tuple[int, int, int, str]], policy: int) -> list[Located]:
    """From start, end, weight and output: each span's heaviest outputs, less the spans that the policy drops."""
    # The longest policy meets a containing span first; the shortest, a contained one.
    sign = -1 if policy == matcher.SHORTEST else 1
    longest, shortest = policy == matcher.LONGEST, policy == matcher.SHORTEST
    matches: list[Located] = []
    kept = (-1, -1, -1)
    ordered = sorted(dict.fromkeys(paths), key=lambda path: (sign * path[0], -sign * path[1], -path[2], path[3]))
    for start, end, weight, output in ordered:
        if start == kept[0] and end == kept[1]:
            if weight < kept[2]:
                continue
        elif matches and ((longest and end <= kept[1]) or (shortest and end >= kept[1])):
            continue
        kept = (start, end, weight)
        matches.append(Located(start, end, output))
    return sorted(matches) if shortest else matches


def leftmost(matches: Iterable[Located]) -> list[Located]:
    """The matches, in order, that overlap no earlier one that was kept."""
    kept: list[Located] = []
    for match in matches:
        if not kept or match.start >= kept[-1].end:
            kept.append(match)
    return kept


def apply_matches(text: str, matches: Iterable[Located], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]`, with outputs in place of these matches, which do not overlap."""
    parts = []
    for match in matches:
        parts += [text[start : match.start], match.output]
        start = match.end
    return "".join(parts) + text[start:end]


def compose(earlier: Sequence[Located], later: Sequence[Located], between: str) -> list[Located]:
    """One rewriting for two: `earlier` made the text `between`, which `later` rewrites."""
    stretches: list[_Stretch] = []
    shift = 0
    for start, end, output in earlier:
        growth = len(output) - (end - start)
        stretches.append((start + shift, end + shift + growth, growth, []))
        shift += growth
    stretches += [(match.start, match.end, 0, [match]) for match in later]
    joined: list[_Stretch] = []
    for start, end, growth, matches in sorted(stretches):
        if joined and start < joined[-1][1]:
            start, reach, grown, before = joined.pop()
            before += matches
            end, growth, matches = max(end, reach), growth + grown, before
        joined.append((start, end, growth, matches))
    result, shift = [], 0
    for start, end, growth, matches in joined:
        result.append(Located(start - shift, end - shift - growth, apply_matches(between, matches, start, end)))
        shift += growth
    return result
