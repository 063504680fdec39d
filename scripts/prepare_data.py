"""Prepare the data folder of the bundled recipes from the published releases that recipes/sources.toml names."""

import io
import re
import tomllib
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import click
import conllu
import msgspec
from conllu.exceptions import ParseException
from lxml import etree

from hybridtag.core.files import COMPRESSORS, read_lines, read_text
from hybridtag.errors import HybridtagError, InputError
from hybridtag.formats.corpus import stream_corpus
from hybridtag.text import fold
from hybridtag.text.tokenizer import Tokenizer

SOURCES = Path(__file__).parents[1] / "recipes" / "sources.toml"

_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_UPOS = re.compile("ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X")
_SPLIT = re.compile(r"(?<![a-z])(train|dev|test)(?![a-z])")
_ENTITY_TYPES = {"PERS": "PER", "OTH": "MISC"}
_TEI_BLOCKS = ("{*}p", "{*}l", "{*}u")


class Source(msgspec.Struct, forbid_unknown_fields=True):
    """One table of sources.toml, which explains the keys."""

    name: str
    origin: str
    folder: str
    format: Literal["conllu", "brat", "table", "tei"] = "conllu"
    files: tuple[str, ...] = (r"\.conllup$", r"^(?!.*not-to-release).*\.conllu$")
    entities_folder: str | None = None  # UniversalNER's files for the same sentences
    layers: tuple[Literal["msd", "upos", "lemma", "entities", "spelling", "trees"], ...] = ()
    splits: Literal["published", "train", "held-out"] = "published"
    dev: str | None = None
    second_part: float = 0.0


class Record(NamedTuple):
    """A finished sentence."""

    document: str
    key: str  # see `sentence_key`
    text: str  # in CoNLL-U


def sentence_key(forms: Iterable[str]) -> str:
    """The same for a sentence in either script, in any case, and however it is cut into tokens."""
    text = fold.latin("".join(forms)).lower()
    return "".join(filter(str.isalnum, text)) or text


def find_files(folder: Path, patterns: Iterable[str], origin: str) -> list[Path]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    for pattern in patterns:
        if found := [path for path in paths if re.search(pattern, path.relative_to(folder).as_posix())]:
            return found
    raise InputError(f"no file matches {' or '.join(patterns)}: unpack the release here, from {origin}", folder)


# Readers. Each gives sentences of ten columns, with entities as `NER=` in MISC.


def _token(**cells: Any) -> conllu.Token:
    return conllu.Token({name: cells.get(name) for name in _COLUMNS} | {"misc": dict(cells.get("misc") or {})})


def _words(sentence: conllu.TokenList) -> list[conllu.Token]:
    return [token for token in sentence if isinstance(token["id"], int)]


def _entity_label(label: str) -> str:
    prefix, dash, kind = label.upper().partition("-")
    return prefix + dash + _ENTITY_TYPES.get(kind, kind) if prefix in ("B", "I") and kind else "O"


def read_conllu(path: Path) -> Iterator[conllu.TokenList]:
    """CoNLL-U or CoNLL-U Plus. Entities stand in a column such as `RELDI:NE`, or in MISC."""
    for sentence in conllu.parse_incr(io.StringIO(read_text(path), newline=None)):
        tokens, labels = [], []
        for cells in sentence:
            if "misc" not in cells and not any(name not in _COLUMNS for name in cells):
                raise InputError("expected ten columns, or a first line `# global.columns = ...`", path)
            tokens.append(token := _token(**cells))
            found = [token["misc"].pop(key, None) for key in ("NER", "NamedEntity")]
            found += [cell for name, cell in cells.items() if name.rpartition(":")[2] in ("ne", "ner")]
            if isinstance(token["id"], int):
                labels.append(next((each for each in found if each not in (None, "_")), ""))
        sentence = conllu.TokenList(tokens, sentence.metadata)
        if any(labels):  # otherwise the layer is unknown
            _set_entities(sentence, labels)
        yield sentence


def _set_entities(sentence: conllu.TokenList, labels: Iterable[str]) -> None:
    for word, label in zip(_words(sentence), labels, strict=True):
        word["misc"]["NER"] = _entity_label(label)


def read_iob2(path: Path) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """UniversalNER's forms and labels. Its columns are a number, the form, the label and the source's own label."""
    rows: list[list[str]] = []
    for number, line in enumerate([*read_lines(path), ""], 1):
        if line.strip() and not line.startswith("#"):
            rows.append(line.split("\t"))
            if len(rows[-1]) < 3:
                raise InputError("expected a number, a form and a label, between tabs", path, number)
        elif rows and not line.strip():
            labels = [row[3] if row[2] == "O" and row[3:4] in (["B-MISC"], ["I-MISC"]) else row[2] for row in rows]
            yield tuple(row[1] for row in rows), labels
            rows = []


def read_brat(path: Path) -> Iterator[conllu.TokenList]:
    """An `.ann` file with the `.txt` beside it. Of nested entities, the outer is kept."""
    entities = []
    for line in read_lines(path):
        if match := re.fullmatch(r"T\d+\t(\S+) (\d+) (\d+)\t(.*)", line):
            entities.append((int(match[2]), int(match[3]), match[1], match[4]))
    # Offsets count a line's end as one character or as two, depending on where the file was annotated.
    saved = read_text(path.with_suffix(".txt"))
    for text in (saved, saved.replace("\r\n", "\n")):
        if all(text[start:end].split() == quoted.split() for start, end, _, quoted in entities):
            break
    else:
        raise InputError("the entities' offsets do not fit the .txt file", path)
    starts, ends, sentences = (column.tolist() for column in Tokenizer("hbs").cut(text))
    labels = ["O"] * len(starts)
    for start, end, kind, _ in sorted(entities, key=lambda entity: (entity[0], -entity[1])):
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if set(labels[first:last]) == {"O"}:
            labels[first:last] = [f"B-{kind}"] + [f"I-{kind}"] * (last - first - 1)
    for first, last in pairwise(bound for bound in sentences if bound == len(labels) or labels[bound][0] != "I"):
        sentence = conllu.TokenList()
        for at in range(first, last):
            glued = {"SpaceAfter": "No"} if at + 1 < last and ends[at] == starts[at + 1] else {}
            sentence.append(_token(id=at - first + 1, form=fold.latin(text[starts[at] : ends[at]]), misc=glued))
        _set_entities(sentence, labels[first:last])
        yield sentence


def read_table(path: Path) -> Iterator[conllu.TokenList]:
    """A token to a line: the form first, the lemma last, and UPOS in one of the columns between.

    Blank lines or XML tags part the sentences. In a file that has neither, final marks do.
    """
    rows = [line.split("\t") for line in read_text(path).strip().splitlines()]
    words = [row for row in rows if len(row) > 2]
    for number, row in enumerate(rows, 1):
        if len(row) < 3 and "".join(row).strip()[:1] not in ("", "<"):
            raise InputError("expected a form, tags and a lemma, between tabs", path, number)
    middle = range(1, min(map(len, words), default=3) - 1)
    upos = max(middle, key=lambda column: sum(bool(_UPOS.fullmatch(row[column])) for row in words))
    sentence = conllu.TokenList()
    for row in [*rows, []]:
        if len(row) > 2:
            tag = row[upos] if _UPOS.fullmatch(row[upos]) else None
            sentence.append(_token(id=len(sentence) + 1, form=row[0], lemma=row[-1], upos=tag))
        if sentence and (len(row) < 3 or (len(words) == len(rows) and row[0] in (".", "!", "?"))):
            yield sentence
            sentence = conllu.TokenList()


def read_tei(path: Path) -> Iterator[str]:
    """The paragraphs, verses and utterances of the body, without the editors' notes."""
    tree = etree.parse(path, etree.XMLParser(remove_comments=True, remove_pis=True, collect_ids=False))
    etree.strip_elements(tree, "{*}note", "{*}desc", with_tail=False)
    for body in tree.iter("{*}body"):
        for element in body.iter("{*}lb", "{*}seg", *_TEI_BLOCKS):
            if element.get("break") != "no":
                element.tail = " " + (element.tail or "")
        for block in body.iter(*_TEI_BLOCKS):
            is_outermost = next(block.iterancestors(*_TEI_BLOCKS), None) is None
            if is_outermost and (text := " ".join("".join(block.itertext()).split())):
                yield text


_READERS = {"conllu": read_conllu, "brat": read_brat, "table": read_table}


# From sources to the data folder.


def read_source(source: Source, downloads: Path) -> Iterator[tuple[str, Record]]:
    """Each sentence that the source contributes, after its split."""
    entities, layers, splits = {}, set(), set()
    if source.entities_folder:
        for path in find_files(downloads / source.entities_folder, [r"\.iob2$"], source.origin):
            entities.update(read_iob2(path))
    for path in find_files(downloads / source.folder, source.files, source.origin):
        for document, marks, sentence in _in_documents(source, path):
            split = _split(source, document, marks)
            if source.splits == "held-out" and split == "train":
                continue
            forms = tuple(word["form"] for word in _words(sentence))
            if forms in entities:
                _set_entities(sentence, entities[forms])
            layers |= _layers(sentence)
            splits.add(split)
            sentence.metadata = {key: value for key, value in sentence.metadata.items() if key in ("sent_id", "text")}
            yield split, Record(document, sentence_key(forms), sentence.serialize())
    wanted = {"train": {"train", "dev"} if source.dev else {"train"}, "held-out": {"dev"}}
    if missing := (set(source.layers) - layers) | (wanted.get(source.splits, {"train", "dev"}) - splits):
        message = f"{source.name} needs what was not found here: {', '.join(sorted(missing))}. Is it {source.origin}?"
        raise InputError(message, downloads / source.folder)


def _in_documents(source: Source, path: Path) -> Iterator[tuple[str, str, conllu.TokenList]]:
    """Each sentence, after its document's name and whatever may name its split: the file's name, and a comment."""
    document, inherited = path.stem, ""
    try:
        for number, sentence in enumerate(_READERS[source.format](path)):
            marks = sentence.metadata.get("contained_in_datasets")
            if "newdoc id" in sentence.metadata or "newdoc" in sentence.metadata:
                document, inherited = sentence.metadata.get("newdoc id") or f"{path.stem}.{number}", marks or ""
            if sentence:
                yield document, f"{path.stem} {marks or inherited}", sentence
    except ParseException as error:
        raise InputError(str(error), path) from error


def _split(source: Source, document: str, marks: str) -> str:
    if source.splits == "train":
        return "dev" if source.dev and re.search(source.dev, document) else "train"
    named = _SPLIT.findall(marks.lower())
    for split in ("test", "dev", "train"):  # a sentence that any data set holds out is held out
        if split in named:
            return split
    return {0: "dev", 1: "test"}.get(zlib.crc32(document.encode()) % 10, "train")


def _layers(sentence: conllu.TokenList) -> set[str]:
    cells = {"msd": "xpos", "upos": "upos", "lemma": "lemma", "trees": "head"}
    keys = {"entities": "NER", "spelling": "CorrectForm"}
    found = {layer for layer, name in cells.items() if any(token[name] not in (None, "_") for token in sentence)}
    return found | {layer for layer, key in keys.items() if any(key in token["misc"] for token in sentence)}


def _as_conllu(records: Iterable[Record]) -> Iterator[str]:
    document = None
    for record in records:
        if record.document != document:
            document = record.document
            yield f"# newdoc id = {document}\n"
        yield record.text


def _as_spellings(records: Iterable[Record]) -> Iterator[str]:
    """Each token with its standard form. That of a multiword token is its words'."""
    for record in records:
        (sentence,) = conllu.parse(record.text)
        standard = {each["id"]: (each["misc"] or {}).get("CorrectForm") or each["form"] for each in sentence}
        last = 0
        for token in sentence:
            if isinstance(number := token["id"], int):
                if number > last:
                    yield f"{token['form']}\t{standard[number]}\n"
            elif number[1] == "-":
                last = number[2]
                yield f"{token['form']}\t{' '.join(standard[word] for word in range(number[0], last + 1))}\n"
        yield "\n"


def _paragraphs(source: Source, downloads: Path) -> Iterator[str]:
    is_empty = True
    for path in find_files(downloads / source.folder, source.files, source.origin):
        try:
            for paragraph in read_tei(path):
                is_empty = False
                yield paragraph + "\n"
        except etree.XMLSyntaxError as error:
            raise InputError(error.msg, path) from error
        yield "\n"
    if is_empty:
        raise InputError(f"there is no TEI text here. Is it {source.origin}?", downloads / source.folder)


def _write(path: Path, texts: Iterable[str]) -> None:
    """Write a compressed file, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".part")
    try:
        with COMPRESSORS[path.suffix].open(draft, "wt", encoding="utf-8", newline="\n") as file:
            file.writelines(texts)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_training(sources: list[Source], records: list[Record], corpora: Path) -> None:
    """Write the training text of the sources that share one name, with its second part and its spellings."""
    name, second_part = sources[0].name, max(source.second_part for source in sources)
    cut = len(records) - int(second_part * len(records))
    _write(corpora / name / "train.conllu.gz", _as_conllu(records[:cut]))
    if second_part:
        _write(corpora / f"{name}-2" / "train.conllu.gz", _as_conllu(records[cut:]))
    if any("spelling" in source.layers for source in sources):
        _write(corpora / f"{name.partition('-')[0]}-spelling" / "train.tsv.gz", _as_spellings(records))


def prepare(sources: list[Source], downloads: Path, data: Path) -> None:
    corpora: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for source in sources:
        for split, record in read_source(source, downloads) if source.format != "tei" else ():
            corpora[source.name, split].append(record)
    for (name, split), records in corpora.items():
        if split != "train":
            _write(data / "corpora" / name / f"{split}.conllu.gz", _as_conllu(records))
    # The folder may also hold corpora from an earlier run, whose dev and test sets count as well.
    files = [path for split in ("dev", "test") for path in data.glob(f"corpora/*/{split}.conllu.gz")]
    held_out = {sentence_key(sentence.forms) for path in files for sentence in stream_corpus(path)}
    for (name, split), records in corpora.items():
        if split == "train":
            kept = [record for record in records if record.key not in held_out]
            _write_training([source for source in sources if source.name == name], kept, data / "corpora")
            click.echo(f"{name}: {len(kept):,} training sentences, without {len(records) - len(kept):,} of dev or test")
    for source in sources:
        if source.format == "tei":
            _write(data / "raw" / f"{source.name}.txt.xz", _paragraphs(source, downloads))
            click.echo(f"{source.name}: raw text")


@click.command(help=__doc__)
@click.argument("downloads", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("data", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
def main(downloads: Path, data: Path, names: tuple[str, ...]) -> None:
    sources = msgspec.convert(tomllib.loads(read_text(SOURCES))["source"], list[Source])
    known = dict.fromkeys(source.name for source in sources)
    for name in set(names) - known.keys():
        raise click.BadParameter(f"'{name}' is not one of {', '.join(known)}", param_hint="NAMES")
    try:
        prepare([source for source in sources if source.name in (names or known)], downloads, data)
    except (HybridtagError, OSError) as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
