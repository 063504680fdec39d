"""CoNLL-U out. CoNLL-U input keeps its comments, multiword tokens, syntax, other MISC keys and added columns."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag, Words
from hybridtag.formats import metadata
from hybridtag.formats.conllu.line_syntax import NO_SPACE
from hybridtag.formats.writing.joining import Draft, numbered, split_after
from hybridtag.formats.writing.pieces import Column, Pieces, cells, choice, constant, join, numbers
from hybridtag.formats.writing.tagged import Tagged, probability_column
from hybridtag.formats.writing.word_columns import forms, tag_column
from hybridtag.text.escaping import printable

_ID_KEY, _TEXT_KEY = "# sent_id = ", "# text = "
_SENTENCE_ID = re.compile(r"^#\s*sent_id\s*=", re.MULTILINE)
SENTENCE_TEXT = re.compile(r"^#\s*text\s*=(.*)", re.MULTILINE)
_OUR_KEYS = ("NER=", "MWE=", "Confidence=", "Alternatives=")
_EMPTY_NODE = re.compile(r"^[0-9]+\.[0-9]+\t.*\n", re.MULTILINE)


def write(tagged: Tagged) -> list[Draft]:
    firsts, lasts = tagged.sentence_firsts, tagged.sentence_lasts
    places = tagged.every_token - np.repeat(firsts, lasts + 1 - firsts)
    openings = _opening_lines(tagged)
    columns = [
        cells(openings, firsts),
        constant(f"{_ID_KEY}\n{_TEXT_KEY}", firsts),
        cells(_sentence_texts(tagged), firsts),
        choice([f"\n{place + 1}\t" for place in range(places.max(initial=0) + 1)], places),
        *_word_columns(tagged),
        *_syntax(tagged),
        *_span_keys(tagged, "" if tagged.batch.trees else "_\t_\t_\t"),
        constant(f"|{NO_SPACE}", np.flatnonzero(tagged.glued)),
        *_optional_keys(tagged),
        constant("\n\n", lasts),
    ]
    text = join(len(tagged), columns)
    return [Draft.of(text, text.bounds[firsts] + np.diff(openings.bounds) + len(_ID_KEY))]


def documents(tagged: Tagged) -> list[str]:
    (draft,), edges = write(tagged), tagged.batch.block_sentences
    assert isinstance(draft.text, Pieces)
    text = numbered(draft.text, np.arange(1, edges[-1] + 1) - edges[:-1].repeat(np.diff(edges)))
    return split_after("\n\n", [Draft.of(text)], edges)


def annotate(tagged: Tagged) -> list[Draft]:
    """Write CoNLL-U input again, with our columns and keys in place of its own."""
    # Each sentence's rows follow all the comments since the last rows.
    comments, rows = [""], []
    for own_comments, own_rows in (sentence for passage in tagged.passages for sentence in passage.source):
        comments[-1] += own_comments
        if own_rows:
            rows.append(own_rows + "\n\n")
            comments.append("")
    if tagged.batch.trees:  # empty nodes belong to the enhanced graph of the tree that is replaced
        rows = [_EMPTY_NODE.sub("", each) for each in rows]
    firsts, lasts, count = tagged.sentence_firsts, tagged.sentence_lasts, len(tagged)
    no_id = np.flatnonzero([not _SENTENCE_ID.search(each) for each in comments[:-1]])
    no_text = np.flatnonzero([not SENTENCE_TEXT.search(each) for each in comments[:-1]])
    given, fields = Pieces.of(comments), _fields(Pieces.of(rows), firsts)
    lead, _, syntax, misc, tail = (Column(fields, 5 * tagged.every_token + field) for field in range(5))
    kept_keys, added_columns = _kept_cells(tagged, misc)
    columns = [
        cells(given, np.append(firsts, count)),
        constant(f"{_ID_KEY}\n", firsts[no_id]),
        constant(_TEXT_KEY, firsts[no_text]),
        Column(_sentence_texts(tagged), no_text, firsts[no_text]),
        constant("\n", firsts[no_text]),
        lead,
        *_word_columns(tagged),
        *(_syntax(tagged) or [syntax]),
        *_span_keys(tagged, ""),
        kept_keys,
        *_optional_keys(tagged),
        added_columns,
        Column(fields, tail.choices[lasts], lasts),
    ]
    text = join(count + 1, columns)
    return [Draft.of(text, (text.bounds[firsts] + np.diff(given.bounds)[:-1])[no_id] + len(_ID_KEY))]


def _fields(sentences: Pieces, firsts: Array) -> Pieces:
    """Five pieces for each word: all before its form, our columns, syntax, MISC on, and the rest of a sentence."""
    data = sentences.data
    tabs, line_ends = np.flatnonzero(data == ord("\t")), np.flatnonzero(data == ord("\n"))
    starts = np.append(0, line_ends + 1)[:-1]
    # A word's line starts with a digit and has a tab after its digits.
    digits_end = starts.copy()
    while (is_digit := data[digits_end] - np.uint8(ord("0")) < 10).any():
        digits_end += is_digit
    is_word = data[digits_end] == ord("\t")
    first_tabs = np.searchsorted(tabs, digits_end[is_word])
    ends = line_ends[is_word]
    nexts = ends.copy()
    nexts[np.append(firsts, len(ends))[1:] - 1] = sentences.bounds[1:]
    edges = [*(tabs[first_tabs + tab] + 1 for tab in (0, 5, 8)), ends, nexts]
    return Pieces(data, np.append(0, np.column_stack(edges)))


def _kept_cells(tagged: Tagged, misc: Column) -> tuple[Column, Column]:
    """What each word's MISC holds besides the keys that we write, and the columns after MISC."""
    replaced = (*_OUR_KEYS, "_", *["TokenRange="] * tagged.writing.offsets, *["CorrectForm="] * tagged.batch.normalised)
    given = str(join(len(tagged), [misc, constant("\n", tagged.every_token)]).view(), "utf-8").split("\n")[:-1]
    distinct = {each: number for number, each in enumerate(dict.fromkeys(given))}
    parts = [each.partition("\t") for each in distinct]
    keys = (own.strip().split("|") for own, _, _ in parts)
    kept = ["".join([f"|{key}" for key in each if key and not key.startswith(replaced)]) for each in keys]
    choices = np.fromiter(map(distinct.__getitem__, given), np.int32, len(given))
    return choice(kept, choices), choice([tab + added for _, tab, added in parts], choices)


def _opening_lines(tagged: Tagged) -> Pieces:
    """For each sentence, the comments that open its document and its paragraph."""
    starts, several = tagged.batch.block_sentences.tolist(), tagged.writing.several
    opened = dict.fromkeys(tagged.sentence_firsts.searchsorted(tagged.paragraph_gaps()[0] + 1).tolist(), "")
    names = printable([passage.document for passage in tagged.passages])
    for sentence, name, passage in zip(starts, names, tagged.passages, strict=False):
        if passage.first:  # A document without sentences cannot be written, and gives way to the next.
            comments = (
                metadata.as_comments(metadata.stated(passage))
                if passage.meta
                else _stating(passage.own_lang or passage.lang)
            )
            opened[sentence] = (
                f"# newdoc id = {name.strip() or '_'}\n{comments}" if several or passage.meta else comments
            )
        elif passage.opens_paragraph:
            opened.setdefault(sentence, "")
    opened.pop(starts[-1], None)
    return join(starts[-1], [cells(Pieces.of([*opened.values()], end="# newpar\n"), [*opened])])


@lru_cache(1 << 8)
def _stating(lang: str | None) -> str:
    return metadata.as_comments([("lang", lang)] if lang else [])


def _sentence_texts(tagged: Tagged) -> Pieces:
    spaced = ~tagged.glued
    spaced[tagged.sentence_lasts] = False
    tokens = join(len(tagged), [tagged.word_column(forms), constant(" ", np.flatnonzero(spaced))])
    return tokens.merged(tagged.batch.tokens.sentences)


def _word_columns(tagged: Tagged) -> list[Column]:
    """FORM to FEATS, each with a tab after it."""
    return [tagged.word_column(forms), tagged.word_column(_lemmas), tagged.tag_column(_tag_columns)]


def _syntax(tagged: Tagged) -> list[Column]:
    """HEAD to DEPS, each with a tab after it, if there are trees."""
    return tagged.tree_columns("", lambda deprel: f"\t{deprel}\t_\t")


def _span_keys(tagged: Tagged, lead: str) -> list[Column]:
    return [
        tagged.iob_column(tagged.batch.entities, f"{lead}NER=", f"{lead}NER=O"),
        tagged.iob_column(tagged.batch.compounds, "|MWE=", ""),
    ]


def _optional_keys(tagged: Tagged) -> Iterator[Column]:
    if tagged.batch.normalised:
        yield tagged.word_column(_correct_forms)
    if tagged.writing.offsets:
        starts, ends = tagged.offsets
        yield from (constant("|TokenRange=", tagged.every_token), numbers(starts))
        yield from (constant(":", tagged.every_token), numbers(ends))
    if confidence := tagged.batch.confidence:
        yield probability_column(confidence.probability[:, 0], "|Confidence=")
        for rank, lead in ((1, "|Alternatives="), (2, ",")):
            rows = np.flatnonzero(confidence.word[:, rank] >= 0)
            yield constant(lead, rows)
            yield tag_column(tagged.batch.words, confidence.word[rows, rank], _msd, rows)
            yield probability_column(confidence.probability[rows, rank], ":", rows)


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of_run(words.lemma, run, lambda lemmas: printable([lemma or "_" for lemma in lemmas]), "\t")


def _correct_forms(words: Words, run: slice) -> Pieces:
    return Pieces.of([norm and "|CorrectForm=" + norm.replace("|", "\\p") for norm in printable(words.norm[run])])


def _tag_columns(tag: Tag) -> str:
    return f"\t{tag.upos}\t{tag.msd}\t{tag.feats}\t"


def _msd(tag: Tag) -> str:
    return tag.msd
