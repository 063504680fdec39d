"""The labeller in PyTorch, its stored form, and its scores for the stages."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, pick
from hybridtag.core.extras import require
from hybridtag.crf.lattice import Lattice
from hybridtag.features.segmentation import Observation, code
from hybridtag.neural import NetworkScores
from hybridtag.neural.labeller.edits import LemmaEdit
from hybridtag.neural.labeller.pieces import PieceCutter, PieceWindow, SpecialPieces
from hybridtag.neural.rescorer.network import Parser
from hybridtag.templates.columns import Value
from hybridtag.words.word_types import WordTypes

_PIECES_PER_RUN = 8192
_CANDIDATES = 10  # tags of a word that the lattice keeps
_SURE_LEMMA = 0.9  # the probability at which the lemma head overrules the suffix rules
_RULED_OUT = -1e4


class HeadLabels(NamedTuple):
    tags: int
    units: int
    edits: list[LemmaEdit]  # the lemma head has one more class, for all other edits
    relations: list[str]
    part: int  # of the parser
    varieties: list[str]


class HeadScores(NamedTuple):
    """Each is [words, classes], but `syntax`, which is what `Parser` starts from."""

    tags: Tensor
    units: Tensor
    edits: Tensor
    syntax: Tensor


class LabellerNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self, encoder: Any, cutter: PieceCutter, labels: HeadLabels, dropout: float = 0.0) -> None:
        super().__init__()
        self.encoder, self.cutter, self.labels = encoder, cutter, labels
        syntax = 4 * labels.part * bool(labels.relations)
        self._widths = [labels.tags, labels.units, len(labels.edits) + 1, syntax]
        # Added to every piece's vector, so that the encoder knows whose conventions to follow.
        self.varieties = nn.Parameter(torch.zeros(len(labels.varieties), encoder.get_input_embeddings().embedding_dim))
        self.heads = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * encoder.config.hidden_size, sum(self._widths)))
        self.tag_vectors = nn.Parameter(torch.zeros(labels.tags, syntax))
        self.trees = Parser(labels.part, len(labels.relations)) if labels.relations else None

    def forward(self, windows: Sequence[PieceWindow]) -> HeadScores:
        """The scores of the words that the windows answer for. A word is its first and its last piece."""
        device, width = self.varieties.device, max(len(each.pieces) for each in windows)
        pieces = [each.pieces + [self.cutter.special.padding] * (width - len(each.pieces)) for each in windows]
        mask = torch.arange(width) < torch.tensor([len(each.pieces) for each in windows])[:, None]
        inputs = self.encoder.get_input_embeddings()(torch.tensor(pieces, device=device))
        inputs = inputs + self.varieties[[each.variety for each in windows]][:, None]
        is_half = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        with torch.autocast(device.type, torch.bfloat16, is_half):
            states = self.encoder(inputs_embeds=inputs, attention_mask=mask.to(device).long()).last_hidden_state
        places = [
            (row * width + first, row * width + last)
            for row, each in enumerate(windows)
            for first, last in zip(each.firsts, each.lasts, strict=True)
        ]
        words = states.flatten(0, 1)[torch.tensor(places, device=device)].flatten(1).float()
        return HeadScores(*self.heads(words).split(self._widths, dim=1))

    def to_archive(self) -> Archive:
        """All that tagging needs, so that it downloads nothing. The weights are kept in half precision."""
        cutter = self.cutter
        meta = {"encoder": json.loads(self.encoder.config.to_json_string(use_diff=False)), "labels": self.labels}
        meta |= {"special": cutter.special, "window": cutter.window} | ({"parser": True} if self.trees else {})
        arrays = {name: value.detach().cpu().half().numpy() for name, value in self.named_parameters()}
        return Archive(meta, arrays | {"tokenizer": np.frombuffer(cutter.tokenizer.to_str().encode(), np.uint8)})

    @classmethod
    def from_archive(cls, archive: Archive) -> "LabellerNetwork":
        transformers, tokenizers = (require(name, "train", "A labeller") for name in ("transformers", "tokenizers"))
        meta, labels = archive.meta, HeadLabels(*archive.meta["labels"])
        config = transformers.AutoConfig.for_model(**meta["encoder"])
        encoder = transformers.AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
        tokenizer = tokenizers.Tokenizer.from_str(archive.arrays["tokenizer"].tobytes().decode())
        cutter = PieceCutter(tokenizer, SpecialPieces(*meta["special"]), meta["window"])
        network = cls(encoder, cutter, labels._replace(edits=[LemmaEdit(*each) for each in labels.edits]))
        for name, value in network.named_parameters():
            value.data.copy_(torch.tensor(archive.arrays[name]))
        return network


def best_device() -> Any:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Labeller:
    """The `Network` of a model whose tags and units come from a labeller alone."""

    def __init__(self, archive: Archive) -> None:
        network = self._network = LabellerNetwork.from_archive(archive).eval().requires_grad_(False)
        self.parser = network.trees and network.trees.weights(network.labels.relations, network.tag_vectors)
        self._varieties = {code(name): number for number, name in enumerate(network.labels.varieties)}

    def score(self, types: WordTypes, observation: Observation) -> NetworkScores:
        # It moves to the GPU only now, since a process that has used one cannot fork workers.
        network, context, edges = self._network.to(best_device()), observation.context, observation.sentences
        labels, words = network.labels, pick(types.words, context.types[:-1])
        varieties = [self._varieties[each] for each in context.values[edges[:-1], Value.variety].tolist()]
        windows = network.cutter.windows([words[start:end] for start, end in pairwise(edges.tolist())], varieties)
        count, kept = len(words), min(_CANDIDATES, labels.tags)
        tags, scores = np.empty((count, kept), np.int32), np.empty((count, kept), np.float32)
        units, syntax = (np.empty((count, n), np.float32) for n in (labels.units, network.tag_vectors.shape[1]))
        edits = np.empty(count, np.int64)
        for run in _runs(windows):
            tokens = np.concatenate([np.arange(len(each.firsts)) + each.start for each in run])
            with torch.inference_mode():
                heads = HeadScores(*(each.cpu() for each in network(run)))
                _obey_users(heads.tags.numpy(), types, context.types[tokens])
                scores[tokens], tags[tokens] = (each.numpy() for each in heads.tags.log_softmax(1).topk(kept))
                units[tokens], syntax[tokens] = heads.units.log_softmax(1).numpy(), heads.syntax.numpy()
                probability, edit = heads.edits.softmax(1).max(1)
                edits[tokens] = edit.masked_fill(probability < _SURE_LEMMA, len(labels.edits)).numpy()
        lemmas = [
            labels.edits[edit].apply(word) if edit < len(labels.edits) else ""
            for word, edit in zip(words, edits.tolist(), strict=True)
        ]
        lattice = Lattice(edges, np.arange(count + 1, dtype=np.int32) * kept, tags.ravel(), scores.ravel())
        return NetworkScores(lattice, units, syntax=syntax, lemmas=lemmas)


def _obey_users(scores: Array, types: WordTypes, own: Array) -> None:
    """A word that a user's dictionary decides can have only the tags that it gives."""
    for row in np.flatnonzero(types.decided.view[own]).tolist():
        allowed = [tag for tag, _ in types.guesses(own[row])]
        scores[row], scores[row, allowed] = _RULED_OUT, scores[row, allowed]


def _runs(windows: Sequence[PieceWindow]) -> Iterator[list[PieceWindow]]:
    """Windows of about one length, which need little padding."""
    waiting = sorted(windows, key=lambda each: len(each.pieces))
    while waiting:
        count = max(_PIECES_PER_RUN // len(waiting[-1].pieces), 1)
        yield waiting[-count:]
        del waiting[-count:]
