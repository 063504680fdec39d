"""Finding the masks that no entry of the dictionaries in use can pass, such as `<NOUN>` or `<kuće.N>`."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path

from hybridtag.core.files import StrPath
from hybridtag.grammar.compile.cascades import read_stages
from hybridtag.grammar.masks import Syntax
from hybridtag.grammar.patterns import Patterns
from hybridtag.grammar.symbols import (
    ENTRY,
    EXIT,
    TAG_MARKER,
    Action,
    Arc,
    Atom,
    CascadePass,
    Is,
    Nested,
    Symbol,
    TransitionNetwork,
    Use,
)
from hybridtag.lexicon.descriptions import describe, one_reading
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description
from hybridtag.lexicon.formats.grf import reachable
from hybridtag.lexicon.formats.source_files import Kind, kind_of, source_files
from hybridtag.text import fold

_MAX_SEARCHED = 50_000  # entries in a user's lexicon; a larger one is taken to have any lemma
_SHOWN = 5
_ENTITY_TYPES = ("PER", "LOC", "ORG", "MISC", "TIME", "AMOUNT")
_PRONOUN_FORMS = ("me", "mene")  # a clitic and a stressed one, which have different codes
_ANY_VERB = "-ti"  # no mask names this lemma, and it lets a passive participle count as a verb


def check_masks(
    stages: Sequence[CascadePass],
    dictionaries: Collection[Dictionaries],
    strict: bool,
    writers: Sequence[CascadePass] = (),
    tagged: bool = False,
) -> None:
    """Log a warning of dead masks. If they leave the grammar nothing to match, `strict` makes it an error.

    A grammar that is shared between dictionaries often has some dead alternatives. `writers` are dictionary graphs.
    In `tagged` text, as in disambiguation rules, masks see one reading at a time.
    """
    places = {
        atom: arc.place
        for arc in _arcs(stages)
        for atom in (arc.symbol if isinstance(arc.symbol, frozenset) else ())
        if atom.kind in (Is.MASK, Is.NOT_MASK) and TAG_MARKER not in atom.required
    }
    # A mask may also be meant for the labels and tags that the grammar itself writes.
    texts = [arc.symbol.text for arc in _arcs([*stages, *writers]) if isinstance(arc.symbol, Action)]
    written = {*re.findall(r"[\w=-]+", " ".join(texts)), *(stage.name.upper() for stage in stages[:-1])}
    masks = [mask for mask in places if written.isdisjoint([mask.text, mask.lemma, *mask.required])]
    if not masks or not (dead := _dead(masks, dictionaries, tagged or any(s.is_rule for s in stages))):
        return
    shown = " ".join(list(dict.fromkeys(map(_spelled, dead)))[:_SHOWN]) + " ..." * (len(dead) > _SHOWN)
    error = places[dead[0]].error(
        f"no entry of the dictionaries fits {shown}: compare with what `hybridtag lookup` prints for such a word, "
        "or add a dictionary with --lexicon"
    )
    if strict and not any(map(_can_pass({mask for mask in dead if mask.kind == Is.MASK}), (s.network for s in stages))):
        raise error
    logging.getLogger(__name__).warning("Warning: %s", error)


def check_labels(stages: Sequence[CascadePass]) -> None:
    """Log a warning of a label that is none of the tagger's entity types, and that the grammar does not make."""
    made = {arc.symbol.text.partition(".")[0] for arc in _arcs(stages) if isinstance(arc.symbol, Action)}
    known = {*_ENTITY_TYPES, *(stage.name.upper() for stage in stages)}
    for arc in _arcs(stages):
        for atom in arc.symbol if isinstance(arc.symbol, frozenset) else ():
            if atom.kind == Is.LABEL and atom.text not in known and atom.text.partition(".")[0] not in made:
                error = arc.place.error(f"@{atom.text} is none of the tagger's entities: {' '.join(_ENTITY_TYPES)}")
                logging.getLogger(__name__).warning("Warning: %s", error)
                return


def check_grammars(paths: Iterable[StrPath], encoding: str, dictionaries: Dictionaries, strict: bool) -> None:
    """As `check_masks`, for the grammar sources among these files and folders."""
    files = [file for path in paths for file in source_files(Path(path), []) if kind_of(file, encoding) == Kind.GRAMMAR]
    check_masks(read_stages(files, Syntax(encoding), with_values=True), [dictionaries], strict)


def _arcs(stages: Sequence[CascadePass]) -> Iterator[Arc]:
    networks = [stage.network for stage in stages]
    seen = set(networks)
    for network in networks:
        for arc in network.arcs:
            yield arc
            if isinstance(arc.symbol, Nested) and arc.symbol.network not in seen:
                seen.add(arc.symbol.network)
                networks.append(arc.symbol.network)


def _dead(masks: list[Atom], dictionaries: Collection[Dictionaries], one_by_one: bool) -> list[Atom]:
    any_lemma = any(len(lexicon) > _MAX_SEARCHED for each in dictionaries for lexicon in each.users)
    patterns = Patterns()
    for bit, mask in enumerate(masks, 1):
        patterns.add(mask._replace(text="", lemma="") if any_lemma else mask, 1 << bit)
    lemmas = [lemma for mask in masks if (lemma := mask.text or mask.lemma)]
    passed, wanted = 0, (2 << len(masks)) - 2
    readings = ((each.family, *reading) for each in dictionaries for reading in _readings(each, lemmas))
    for family, lemma, description in readings:
        passed |= patterns.of_reading(description, lemma) | patterns.of_reading(description, lemma, is_compound=True)
        for form, msd in product(_PRONOUN_FORMS, description.msds) if one_by_one and description.pos == "PRO" else ():
            passed |= patterns.of_reading(one_reading(form, lemma, msd, description, family), lemma)
        if passed & wanted == wanted:
            break
    return [mask for bit, mask in enumerate(masks, 1) if not passed >> bit & 1]


def _readings(dictionaries: Dictionaries, lemmas: list[str]) -> Iterator[tuple[str, Description]]:
    """Enough pairs of lemma and description to pass each mask that some entry passes. The quickest come first."""
    hits = dictionaries.lookup(lemmas)
    found = list(zip(hits.lemmas, [hits.descriptions[number] for number in hits.description], strict=True))
    yield from found
    descriptions = [
        each.description(record) for each in dictionaries.lexicons for record in range(len(each.priorities))
    ]
    for _, classes in dictionaries.open_classes:
        descriptions += [describe(entry, dictionaries.family)[1] for entry in classes.grammars()]
    yield from ((_ANY_VERB, description) for description in descriptions)
    for lexicon in dictionaries.users:
        for entry in lexicon.entries() if len(lexicon) <= _MAX_SEARCHED else ():
            latin = entry._replace(form=fold.latin(entry.form), lemma=fold.latin(entry.lemma))
            yield describe(latin, dictionaries.family)
    # A bundled lemma is one of its own forms. Its other forms may have any description of its part of speech.
    for lemma, pos in {(lemma, description.pos) for lemma, description in found}:
        kinds = ("V", "A", "ADV") if pos == "V" else (pos,)  # participles and gerunds
        yield from ((lemma, description) for description in descriptions if description.pos in kinds)


def _can_pass(dead: set[Atom]) -> Callable[[TransitionNetwork], bool]:
    def is_open(symbol: Symbol | None) -> bool:
        if isinstance(symbol, Nested):
            return symbol.kind in (Use.NOT_AHEAD, Use.NOT_BEHIND) or has_path(symbol.network)
        return not (isinstance(symbol, frozenset) and symbol <= dead)

    @cache
    def has_path(network: TransitionNetwork) -> bool:
        targets: dict[int, list[int]] = {}
        for arc in network.arcs:
            if is_open(arc.symbol):
                targets.setdefault(arc.source, []).append(arc.target)
        return EXIT in reachable([ENTRY], targets)

    return has_path


def _spelled(mask: Atom) -> str:
    features = "+".join(filter(None, [mask.text, *mask.required])) + "".join(f"~{name}" for name in mask.forbidden)
    return f"<{mask.lemma}{'.' * bool(mask.lemma)}{':'.join([features, *mask.codes])}>"
