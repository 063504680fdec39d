"""The outputs of boxes: text, variables and commands, and the span labels that they imply."""

import re
from functools import lru_cache
from typing import NamedTuple

from hybridtag.grammar.symbols import Action, Do

FIELDS = ("LEMMA", "INFLECTED", "CODE", "CODE.GRAM", "CODE.SEM", "CODE.FLEX")
CONDITIONS = ("SET", "UNSET", "EQUAL", "UNEQUAL")

_PART = re.compile(r"\\(.)|\$([^$]*)\$|([^\\$]+)|(.)", re.DOTALL)
_COMMAND = re.compile(r"(\w+)(?:\.([A-Z.]+)(?:=(#.*|\w+))?)?", re.DOTALL)
_LABEL = re.compile(
    r"<(?P<closing>/?)(?P<element>\w[\w.:-]*)(?:\s[^<>]*)?(?<!/)>"
    r"|,[^,.{}]*\.(?P<codes>\w+(?:\+[\w=]+)*)"
    r"|\[(?P<bracket>\w[\w.]*)(?:\s|$)"
    r"|\{(?!S\})|\["
    r"|(?P<end>\])"
)


class OutputPart(NamedTuple):
    """Plain `text`, or a variable with perhaps a field or a condition, whose operand is then `text`."""

    text: str
    variable: str = ""
    command: str = ""


@lru_cache(maxsize=4096)
def parse(output: str) -> tuple[OutputPart, ...]:
    """Raises ValueError for a malformed or unsupported output."""
    parts = []
    for match in _PART.finditer(output):
        escaped, command, text, stray = match.groups()
        if stray:
            raise ValueError(f"the output has a lone {stray}: write it twice for the character")
        if not command:
            parts.append(OutputPart(escaped or text or "$"))
            continue
        fields = _COMMAND.fullmatch(command)
        name = (fields[2] or "") if fields else ""
        if not fields or name not in ("", *FIELDS, *CONDITIONS) or bool(fields[3]) != name.endswith("EQUAL"):
            raise ValueError(f"the output command ${command}$ is not supported")
        parts.append(OutputPart(fields[3] or "", fields[1], name))
    return tuple(parts)


def has_condition(output: str) -> bool:
    return any(part.command in CONDITIONS for part in parse(output))


def label_actions(output: str) -> list[Action]:
    """Where spans open and close: `<drug>` and `</drug>`, `{` and `,.DRUG}`, or `[DRUG ` and `]`."""
    actions = []
    for match in _LABEL.finditer("".join(part.text for part in parse(output) if not part.variable)):
        if match["element"]:
            actions.append(Action(Do.CLOSE if match["closing"] else Do.OPEN, match["element"]))
        elif match["codes"]:
            actions.append(Action(Do.CLOSE, match["codes"].replace("+", ".")))
        else:
            actions.append(Action(Do.CLOSE if match["end"] else Do.OPEN, match["bracket"] or ""))
    return actions
