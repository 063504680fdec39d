"""A trained model, and its folder: `model.json` with the format version and checksums, a card, and array files."""

import json
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hybridtag.core.archive import Archive, stated_checksum
from hybridtag.core.batch import Tag
from hybridtag.core.extras import require
from hybridtag.core.files import StrPath, read_chunks
from hybridtag.crf.weights import Weights
from hybridtag.errors import ModelError, OutputError
from hybridtag.languages import bundled_language
from hybridtag.languages.language import Language
from hybridtag.lemmas.lemmatiser import Lemmatiser
from hybridtag.lemmas.respelling import KnownLemmas
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.store import Lexicon
from hybridtag.neural import Network
from hybridtag.words.vocabulary import Clusters, Gazetteer, TagCounts, Vocabulary

FORMAT = 2
MANIFEST, CARD, LEXICON, NETWORK = "model.json", "CARD.md", "lexicon.lex", "network.bin"
_WORDS, _BILSTM, _SPELLING = "words.bin", "bilstm.bin", "spelling.bin"
_LABELLER = "labeller.bin"
_LAYERS = ("guesser", "morphology", "units", "auxiliaries")
STRATEGIES = ("joint", "pos-seg", "seg-pos")


@dataclass(frozen=True)
class Variety:
    """One language that a model serves."""

    corpus: str  # whose conventions it follows
    dialect: str = ""  # in a recipe, by default the first of its language


@dataclass
class Model:
    name: str
    family: str | None  # `hbs` or `sl` if the tags are their MSDs
    varieties: dict[str, Variety]
    strategy: str
    tags: list[Tag]
    vocabulary: Vocabulary
    lemmatiser: Lemmatiser
    nominatives: SuffixRules
    guesser: Weights
    morphology: Weights | None  # None where the BiLSTM or the labeller gives the tags
    units: Weights | None
    lexicon: Lexicon | None
    entity_types: list[str]
    auxiliaries: Weights | None = None  # tell AUX from VERB by the context
    temperature: float = 1.0  # divides the scores behind a confidence
    network: Archive | None = None
    bilstm: Archive | None = None  # the JSI tagger
    spelling: Archive | None = None  # what standard spelling needs beside the dictionary
    labeller: Archive | None = field(default=None, kw_only=True)
    card: str = field(default="", repr=False)
    own_language: Language | None = None  # a model that has none goes by its family's bundled one

    @property
    def language(self) -> Language:
        return self.own_language or bundled_language(self.family)

    @property
    def has_parser(self) -> bool:
        return any(each is not None and "parser" in each.meta for each in (self.network, self.labeller))

    def open_network(self, rescore: bool, parse: bool = False) -> tuple[Network | None, float]:
        """The network that is to run, if any, and the temperature of a confidence then."""
        if parse and not self.has_parser:
            remedy = "train one on a treebank with `train --parse`, or tag without"
            raise ModelError(f"the model '{self.name}' has no parser: {remedy}")
        if self.labeller:
            require("torch", "train", "A labeller")
            from hybridtag.neural.labeller.network import Labeller

            return Labeller(self.labeller), self.temperature
        if rescore or parse:
            from hybridtag.neural.rescorer.scoring import Rescorer, RescorerWeights

            if self.network is None:
                raise ModelError(f"the model '{self.name}' has no network to rescore with: train one, or tag without")
            weights = RescorerWeights.of(self.network)
            return Rescorer(weights, parse), weights.temperature
        if self.bilstm:
            require("torch", "train", "A BiLSTM model")
            from hybridtag.neural.jsi.network import JsiNetwork

            return JsiNetwork.from_archive(self.bilstm), self.temperature
        return None, self.temperature

    def save(self, path: StrPath) -> None:
        """The folder appears whole or not at all. It replaces nothing but an earlier model."""
        target = Path(os.path.realpath(path))
        check_target(target)
        try:
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as aside:
                new, old = Path(aside, "new"), Path(aside, "old")
                new.mkdir()
                self._write(new)
                if target.exists():
                    target.rename(old)
                try:
                    new.rename(target)
                except BaseException:
                    if old.exists():
                        shutil.move(old, target)
                    raise
        except OSError as error:
            raise OutputError(f"cannot write: {error.strerror}", path) from error

    def _write(self, folder: Path) -> None:
        for layer in _LAYERS:
            if weights := getattr(self, layer):
                weights.save(folder / f"{layer}.bin")
        if self.lexicon is not None:
            self.lexicon.save(folder / LEXICON)
        if self.network:
            self.network.save(folder / NETWORK, "network", FORMAT)
        if self.bilstm:
            self.bilstm.save(folder / _BILSTM, "BiLSTM", FORMAT)
        if self.spelling:
            self.spelling.save(folder / _SPELLING, "spelling table", FORMAT)
        if self.labeller:
            self.labeller.save(folder / _LABELLER, "labeller", FORMAT)
        meta: dict[str, Any] = {key: getattr(self, key) for key in _PLAIN_FIELDS}
        meta["varieties"] = {lang: [each.corpus, each.dialect] for lang, each in self.varieties.items()}
        meta["lemmatiser"] = {
            key: value for key, value in vars(self.lemmatiser).items() if key not in ("rules", "known")
        }
        arrays = {
            f"{part}.{key}": getattr(getattr(self.vocabulary, part), key) for part in _TABLES for key in _TABLES[part]
        }
        arrays |= {f"{part}.pilots": getattr(self.vocabulary, part).table.pilots for part in _TABLES}
        meta["familiar"] = self.vocabulary.counts.familiar
        for name, rules in (("rules", self.lemmatiser.rules), ("nominatives", self.nominatives)):
            meta[name], arrays[f"{name}.trie"], arrays[f"{name}.choices"] = rules.edits, rules.trie, rules.choices
        arrays["known"] = self.lemmatiser.known.trie
        meta["language"] = self.language.table()
        arrays["token_weights"] = np.frombuffer(meta["language"].pop("token_weights"), np.uint8)
        Archive(meta, arrays).save(folder / _WORDS, "word table", FORMAT)
        checksums = {file.name: stated_checksum(file) for file in sorted(folder.iterdir())}
        manifest = {"format": FORMAT, "name": self.name, "languages": list(self.varieties), "crc32": checksums}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
        (folder / CARD).write_text(self.card, "utf-8")

    @classmethod
    def load(cls, path: StrPath, network: bool = False) -> "Model":
        folder = Path(path)
        files = read_manifest(folder)["crc32"]
        tagging = next((name for name in (_BILSTM, _LABELLER) if name in files), "morphology.bin")
        for name in {*files, _WORDS, "guesser.bin", tagging}:
            if stated_checksum(folder / name) != files.get(name):
                raise ModelError("the file is damaged or belongs to another model: copy the model again", folder / name)
        words = Archive.load(folder / _WORDS, "word table", FORMAT)
        meta, arrays = words.meta, words.arrays
        rules, nominatives = (
            SuffixRules(arrays[f"{name}.trie"], arrays[f"{name}.choices"], meta[name])
            for name in ("rules", "nominatives")
        )
        fields = {key: meta[key] for key in _PLAIN_FIELDS}
        fields["tags"] = [Tag(*tag) for tag in meta["tags"]]
        fields |= {key: Weights.load(folder / f"{key}.bin") if f"{key}.bin" in files else None for key in _LAYERS}
        if _BILSTM in files:
            fields["morphology"] = None  # format 1 stores a blank one
        language = bundled_language(meta["family"])
        if "language" in meta:
            language = Language.of(meta["language"] | {"token_weights": arrays["token_weights"].tobytes()})
        return cls(
            own_language=language,
            varieties={lang: Variety(*each) for lang, each in meta["varieties"].items()},
            vocabulary=_vocabulary(words),
            lemmatiser=Lemmatiser(
                rules,
                KnownLemmas(arrays["known"], language.vowels),
                **meta["lemmatiser"] | {"verbatim": tuple(meta["lemmatiser"]["verbatim"])},
            ),
            nominatives=nominatives,
            lexicon=Lexicon.open(folder / LEXICON) if LEXICON in files else None,
            network=Archive.load(folder / NETWORK, "network", FORMAT) if network and NETWORK in files else None,
            bilstm=Archive.load(folder / _BILSTM, "BiLSTM", FORMAT) if _BILSTM in files else None,
            spelling=Archive.load(folder / _SPELLING, "spelling table", FORMAT) if _SPELLING in files else None,
            labeller=Archive.load(folder / _LABELLER, "labeller", FORMAT) if _LABELLER in files else None,
            card="".join(read_chunks(folder / CARD, errors="replace")) if (folder / CARD).exists() else "",
            **fields,
        )


_PLAIN_FIELDS = ("name", "family", "strategy", "tags", "entity_types", "temperature")
_TABLES = {
    "counts": ("keys", "bounds", "tags", "counts"),
    "clusters": ("keys", "members", "paths"),
    "gazetteer": ("keys", "codes"),
}


def _vocabulary(words: Archive) -> Vocabulary:
    """Format 1 has no gazetteer, and no pilots."""
    counts, clusters, gazetteer = (
        {key: words.arrays[name] for key in (*keys, "pilots") if (name := f"{part}.{key}") in words.arrays}
        for part, keys in _TABLES.items()
    )
    return Vocabulary(
        TagCounts(**counts, familiar=words.meta.get("familiar", 1)),
        Clusters(**clusters),
        Gazetteer(**gazetteer) if gazetteer else Gazetteer.empty(),
    )


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ModelError(f"the model has the newer format {manifest['format']}: upgrade hybridtag", folder)
        return manifest | {"crc32": dict(manifest["crc32"])}
    except OSError as error:
        raise ModelError(f"not a model folder: cannot read {MANIFEST} ({error.strerror})", folder) from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError("the file is damaged: copy the model again", folder / MANIFEST) from error


def check_target(folder: Path) -> None:
    """Refuse a place where saving a model would fail, or would destroy something else."""
    if not folder.absolute().parent.is_dir():
        raise OutputError("cannot write: its parent folder does not exist", folder)
    if not os.access(folder.absolute().parent, os.W_OK):
        raise OutputError("cannot write: its parent folder is read-only", folder)
    ours = {
        MANIFEST,
        CARD,
        LEXICON,
        NETWORK,
        _WORDS,
        _BILSTM,
        _SPELLING,
        _LABELLER,
        *(f"{layer}.bin" for layer in _LAYERS),
    }
    if folder.exists():
        names = {file.name for file in folder.iterdir()} if folder.is_dir() else {""}
        if names and not {MANIFEST, _WORDS} <= names <= ours:
            raise OutputError("it exists and holds something other than a model: name a new folder", folder)
