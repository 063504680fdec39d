"""TEI out: the input's own TEI with our elements added, or a new document for any other input."""

import re

import numpy as np

from hybridtag.core.arrays import Array, bounds, ranges
from hybridtag.formats.metadata import stated
from hybridtag.formats.passages import Passage
from hybridtag.formats.tei import trees
from hybridtag.formats.tei.header import DECLARATION
from hybridtag.formats.tei.profiles import TeiProfile, profile_named
from hybridtag.formats.writing.joining import Draft, split_after
from hybridtag.formats.writing.pieces import Column, Pieces, between, choice, constant, join
from hybridtag.formats.writing.spans import WrittenSpans
from hybridtag.formats.writing.tagged import Tagged, WriteOptions
from hybridtag.formats.writing.weaving import Loom, given_loom, plain_loom

_LANGUAGE_TAG = re.compile("[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*")


def frame(writing: WriteOptions) -> tuple[str, str]:
    opening, closing = profile_named(writing.tei_profile).corpus(writing) if writing.several else ("", "")
    return DECLARATION + opening, closing


def write(tagged: Tagged) -> list[Draft]:
    profile = profile_named(tagged.writing.tei_profile)

    def opening(passage: Passage, number: int) -> str:
        """A document's own `lang` that is no language tag stays among its metadata."""
        lang = next((each for each in (passage.own_lang, passage.lang) if _LANGUAGE_TAG.fullmatch(each or "")), None)
        meta = [pair for pair in stated(passage) if pair != ("lang", lang)]
        return profile.opening(passage.document, number, lang, meta, tagged.writing)

    return _woven(plain_loom(tagged, opening, profile.closing), profile, WrittenSpans.of(tagged.batch))


def documents(tagged: Tagged) -> list[str]:
    return split_after("</TEI>\n", write(tagged))


def annotate(tagged: Tagged) -> list[Draft]:
    profile = profile_named(tagged.writing.tei_profile)
    return _woven(given_loom(tagged, profile.links), profile, _new_spans(tagged))


def _woven(loom: Loom, profile: TeiProfile, spans: WrittenSpans) -> list[Draft]:
    tagged, style = loom.tagged, profile.style
    ids = trees.identify(loom) if tagged.batch.trees or profile.has_ids else None
    sentence_ids, word_ids = ids.attributes() if ids else (None, None)
    has_sentence = loom.add_sentences(style, sentence_ids)
    loom.add_spans(style, profile.chosen(loom, spans))
    more = [*profile.attributes(tagged), *_analyses(loom, join(len(tagged), profile.pointers(tagged)))]
    joins = choice(["", ' join="right"'], tagged.glued.astype(np.int32)) if profile.has_joins else None
    word_ends = loom.add_words(style, more, word_ids, joins)
    if ids and tagged.batch.trees:
        trees.link(loom, ids, has_sentence, word_ends)
    return [Draft(profile.finished(loom.result()))]


def _analyses(loom: Loom, pointers: Pieces) -> list[Column]:
    """Each word's `ana`, from its pointers, which each come after a space.

    A given word that has an `ana` gains them there instead. The reader has made that its last attribute.
    """
    is_wanted, given = np.diff(pointers.bounds) > 0, loom.given
    if len(given) and ' ana="' in loom.xml:
        has_own: Array = np.array([loom.xml.find(' ana="', *tag) >= 0 for tag in given[:, 1:3].tolist()])
        loom.insert(given[has_own, 2] - 1, 0, [Column(pointers, given[has_own, 0])])
        is_wanted[given[has_own, 0]] = False
    rows = np.flatnonzero(is_wanted)
    values = between(pointers.data, pointers.bounds[rows] + 1, pointers.bounds[rows + 1])._replace(rows=rows)
    return [constant(' ana="', rows), values, constant('"', rows)]


def _new_spans(tagged: Tagged) -> WrittenSpans:
    """An editor's name stands alone: we add no span that lies within one."""
    starts, ends, _ = tagged.batch.tokens
    is_named = np.zeros(len(tagged), bool)
    for passage, offset in zip(tagged.passages, tagged.batch.block_offsets.tolist(), strict=False):
        if passage.block.names:
            firsts, lasts = np.array([name[:2] for name in passage.block.names]).T + offset
            is_named[ranges(ends.searchsorted(firsts, "right"), starts.searchsorted(lasts))] = True
    written, unnamed = WrittenSpans.of(tagged.batch), bounds(~is_named)
    return written.only(unnamed[written.spans.ends] > unnamed[written.spans.starts])
