"""A sentence's dependency tree as arcs over its words, in SVG."""

from collections.abc import Sequence
from itertools import accumulate

from hybridtag.text.escaping import escape_each

# In pixels. A page cannot measure its text without scripts, so letters are given ample room.
_LETTER, _LABEL_LETTER, _GAP, _STEP, _CORNER = 8.5, 6.5, 22, 21, 7
_LONGEST_WORD = 30
_TOP_LEVEL, _LONGEST_ARC = 16, 200  # higher and longer arcs share the top level


def drawn(forms: Sequence[str], tags: Sequence[str], heads: Sequence[int], deprels: Sequence[str]) -> str:
    """`heads` count from 1, and the root's is 0."""
    forms = [form if len(form) <= _LONGEST_WORD else form[: _LONGEST_WORD - 1] + "…" for form in forms]
    widths = [
        round(max(len(form) * _LETTER, max(len(tag), len(deprel)) * _LABEL_LETTER)) + _GAP
        for form, tag, deprel in zip(forms, tags, deprels, strict=True)
    ]
    middles = [end - width // 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    levels = _levels(heads)
    ground = (max(levels) + 1) * _STEP + 12
    lines, tips, texts = [], [], []
    escaped = (escape_each(list(each)) for each in (forms, tags, deprels))
    for x, head, level, form, tag, deprel in zip(middles, heads, levels, *escaped, strict=True):
        if head:
            side = 1 if x > middles[head - 1] else -1
            start, top, turn = middles[head - 1] + 6 * side, ground - level * _STEP, _CORNER * side
            lines.append(
                f"M{start} {ground}V{top + _CORNER}q0 -{_CORNER} {turn} -{_CORNER}"
                f"H{x - turn}q{turn} 0 {turn} {_CORNER}V{ground - 4}"
            )
            label_x, label_y = (start + x) // 2, top - 4
        else:
            lines.append(f"M{x} 14V{ground - 4}")
            label_x, label_y = x, 10
        tips.append(f"M{x} {ground}l-3.5 -7h7z")
        texts.append(
            f'<text class="deprel" x="{label_x}" y="{label_y}">{deprel}</text>'
            f'<text x="{x}" y="{ground + 17}">{form}</text><text class="upos" x="{x}" y="{ground + 32}">{tag}</text>'
        )
    return (
        f'<span class="tree"><svg width="{sum(widths)}" height="{ground + 38}">'
        f'<path class="arcs" d="{"".join(lines)}"/><path d="{"".join(tips)}"/>{"".join(texts)}</svg></span>'
    )


def _levels(heads: Sequence[int]) -> list[int]:
    """Each word's arc passes over the shorter arcs that it meets. The root's level is 0."""
    levels, over_gap = [0] * len(heads), [0] * len(heads)
    arcs = sorted((abs(head - 1 - word), min(word, head - 1), word) for word, head in enumerate(heads) if head)
    for length, left, word in arcs:
        if length > _LONGEST_ARC:
            levels[word] = _TOP_LEVEL
        else:
            levels[word] = min(max(over_gap[left : left + length], default=0) + 1, _TOP_LEVEL)
            over_gap[left : left + length] = [levels[word]] * length
    return levels
