"""Annotated sentences, as training and evaluation read them: CoNLL-U, PARSEME's `.cupt` and IOB columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby

from hybridtag.core.files import StrPath, read_lines, suffix_of
from hybridtag.core.spans import LabelledRun, without_overlaps
from hybridtag.errors import InputError
from hybridtag.formats.conllu import line_syntax as conllu

# Belgrade's names for UD's parts of speech.
UNIT_POS = {
    "NOUN": "N", "PROPN": "N", "VERB": "V", "AUX": "V", "ADJ": "A", "PRON": "PRO", "ADP": "PREP",
    "CCONJ": "CONJ", "SCONJ": "CONJ", "PART": "PAR", "INTJ": "INT", "PUNCT": "PONCT", "SYM": "X",
}  # fmt: skip
_CUPT_ENTITIES = {"PERS": "PER", "LOC": "LOC", "ORG": "ORG"}


@dataclass
class Sentence:
    """Parallel lists over words. A missing value is `_`; a missing span layer is None: unknown, not empty."""

    forms: list[str]
    lemmas: list[str]
    upos: list[str]
    msds: list[str]
    feats: list[str]
    misc: list[dict[str, str]]
    entities: list[LabelledRun] | None = None
    compounds: list[LabelledRun] | None = None
    starts_document: bool = False
    automatic: set[str] = field(default_factory=set)  # the layers that a model or a rule filled in
    heads: list[int] | None = None  # counted from 1; 0 is the root, and -1 unknown
    deprels: list[str] | None = None

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def glued(self) -> list[bool]:
        """Whether each word follows the one before it without a space."""
        return [False] + [misc.get("SpaceAfter") == "No" for misc in self.misc[:-1]]


def read_corpus(path: StrPath, encoding: str = "utf-8") -> list[Sentence]:
    return list(stream_corpus(path, encoding))


def stream_corpus(path: StrPath, encoding: str = "utf-8") -> Iterator[Sentence]:
    """Every sentence of a file. Lines of ten columns or more are CoNLL-U; shorter ones are IOB columns."""
    lines, head = read_lines(path, encoding), []
    for line in lines:
        head.append(line)
        if (line := line.strip()) and not _is_comment(line):
            break
    is_conllu = suffix_of(path) in (".conllu", ".cupt") or any(map(_shows_conllu, head))
    starts_document = False
    for comments, sentence in (_conllu_sentences if is_conllu else _iob_sentences)(path, chain(head, lines)):
        starts_document |= any(map(conllu.NEW_DOCUMENT.match, comments))
        if sentence:
            sentence.starts_document, starts_document = starts_document, False
            yield sentence


def spans_of(labels: Iterable[str]) -> list[LabelledRun]:
    """Read IOB labels. An `I-` that continues nothing opens a span."""
    spans: list[LabelledRun] = []
    for index, label in enumerate(labels):
        if label == "O":
            continue
        if label[:2] == "I-" and spans and spans[-1][1:] == (index, label[2:]):
            spans[-1] = (spans[-1][0], index + 1, label[2:])
        elif label[:2] in ("B-", "I-"):
            spans.append((index, index + 1, label[2:]))
    return spans


def _shows_conllu(line: str) -> bool:
    return line.strip().count("\t") >= 9 or line.startswith("# global.columns")


def _is_comment(line: str) -> bool:
    """In IOB columns, a line that starts with `#` may be a hashtag."""
    if line[0] != "#":
        return False
    cells = line.split(maxsplit=5)
    is_row = len(cells) in (2, 5) and cells[-1][:2] in ("B-", "I-") and cells[2:3] != ["="]
    return not is_row and (line.startswith("# ") or "\t" not in line)


def _iob_sentences(path: StrPath, lines: Iterable[str]) -> Iterator[tuple[list[str], Sentence | None]]:
    """The comments and the sentence in each run of lines that are not blank."""
    for has_text, group in groupby(enumerate(map(str.strip, lines), 1), lambda row: bool(row[1])):
        if has_text:
            run = list(group)
            rows = [row for row in run if not _is_comment(row[1])]
            yield [line for _, line in run if _is_comment(line)], _from_columns(rows, path) if rows else None


def _conllu_sentences(path: StrPath, lines: Iterable[str]) -> Iterator[tuple[list[str], Sentence]]:
    for sentence in conllu.split_sentences(path, lines):
        yield sentence.comments, _from_conllu(conllu.parse(path, sentence).columns, sentence.added)


def _from_conllu(columns: Sequence[Sequence[str]], added: list[str]) -> Sentence:
    forms, lemmas, upos, msds, feats = map(_cells, columns[conllu.FORM : conllu.HEAD])
    misc = list(map(dict.copy, map(_misc, columns[conllu.MISC])))
    sentence = Sentence(forms, lemmas, upos, msds, feats, misc)
    if columns[conllu.HEAD].count("_") < len(forms):
        heads = (int(cell) if cell.isdecimal() and len(cell) < 10 else -1 for cell in _cells(columns[conllu.HEAD]))
        sentence.heads = [head if head <= len(forms) else -1 for head in heads]
        sentence.deprels = _cells(columns[conllu.DEPREL])
    # A `.cupt` that we have tagged still holds its own expressions, which must not pass for our predictions.
    if conllu.EXPRESSIONS in added and not all(cell.startswith("NER=") for cell in columns[conllu.MISC]):
        _read_expressions(sentence, _cells(columns[len(conllu.COLUMNS) + added.index(conllu.EXPRESSIONS)]))
        return sentence
    present = set[str]().union(*misc)
    if "NER" in present:
        sentence.entities = spans_of([keys.get("NER", "O") for keys in misc])
    if "MWE" in present:
        sentence.compounds = spans_of([keys.get("MWE", "O") for keys in misc])
    return sentence


def _cells(column: Iterable[str]) -> list[str]:
    return [cell.strip() or "_" for cell in column]


@lru_cache(1 << 16)
def _misc(cell: str) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in (cell.strip() or "_").split("|") if item != "_")


def _read_expressions(sentence: Sentence, column: Sequence[str]) -> None:
    """Keep the contiguous, outermost expressions of a PARSEME:MWE column; `_` means not annotated."""
    if all(cell == "_" for cell in column):
        return
    members: dict[str, list[int]] = {}
    categories: dict[str, str] = {}
    for index, cell in enumerate(column):
        for item in cell.split(";") if cell not in "*_" else ():
            number, _, category = item.partition(":")
            members.setdefault(number, []).append(index)
            categories.setdefault(number, category)
    spans = [(at[0], at[-1] + 1, categories[n]) for n, at in members.items() if at[-1] - at[0] + 1 == len(at)]
    sentence.entities, sentence.compounds = [], []
    for start, end, category in without_overlaps(spans):
        pos, _, kind = category.partition("|") if "|" in category else ("_", "", category)
        if kind.startswith("NE-"):
            sentence.entities.append((start, end, _CUPT_ENTITIES.get(kind[3:].split(".")[0], "MISC")))
        elif end - start > 1:
            # A regular expression has no part of speech of its own: it takes that of its first content word.
            content = [tag for tag in sentence.upos[start:end] if tag in ("NOUN", "VERB", "ADJ", "ADV")]
            pos = pos if pos != "_" else (content or sentence.upos[start:])[0]
            sentence.compounds.append((start, end, UNIT_POS.get(pos, pos)))


def _from_columns(lines: Sequence[tuple[int, str]], path: StrPath) -> Sentence:
    """Table 3 of Constant et al.: `token NER CR POS JOINT`, or just `token JOINT`."""
    rows = [line.split("\t") if "\t" in line else line.split() for _, line in lines]
    for (number, _), row in zip(lines, rows, strict=True):
        if len(row) not in (2, 5) or len(row) != len(rows[0]) or row[-1].strip()[:2] not in ("B-", "I-"):
            raise InputError("expected CoNLL-U, or the columns `token NER CR POS JOINT` or `token JOINT`", path, number)
    rows = [[cell.strip() for cell in row] for row in rows]
    units = spans_of(row[-1] for row in rows)
    if len(rows[0]) == 5:
        entities, compounds = spans_of(row[1] for row in rows), spans_of(row[2] for row in rows)
    else:
        entities = [unit for unit in units if unit[2] in ("NE", "PER", "LOC", "ORG", "MISC", "TIME", "AMOUNT")]
        compounds = [unit for unit in units if unit[1] - unit[0] > 1 and unit not in entities]
    # The words inside a unit have no tag of their own, so they take the unit's.
    tags = [row[3] if len(row) == 5 and row[3] != "?" else row[-1][2:] for row in rows]
    forms, blank = [row[0] for row in rows], ["_"] * len(rows)
    return Sentence(forms, blank.copy(), blank.copy(), tags, blank.copy(), [{} for _ in rows], entities, compounds)
