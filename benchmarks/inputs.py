"""The benchmarks' input files, made from the raw texts and corpora. No text is repeated."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

from hybridtag.core.files import read_chunks, read_lines, read_text
from hybridtag.core.resources import LEXICONS
from hybridtag.formats.corpus import stream_corpus
from hybridtag.inflection.delas_syntax import content_lines
from hybridtag.languages import FAMILY
from hybridtag.text import fold
from hybridtag.text.blocks import cut_blocks
from hybridtag.text.tokenizer import Tokenizer

# Present-day text, news first.
SILVER = {
    "sr": ["sr-news", "bs-news", "hr-news", "sr-tweets", "sr-legal", "hr-tweets", "hr-legal"],
    "hr": ["hr-news", "bs-news", "sr-news", "hr-tweets", "hr-legal", "sr-tweets", "sr-legal"],
    "sl": ["sl-news", "sl-official", "sl-tweets", "sl-novels"],
}
TWEETS = {"hbs": ["sr-tweets", "hr-tweets"], "sl": ["sl-tweets"]}
SENTENCE = {"hbs": "Red vožnje u Novom Sadu važi od 5. maja.", "sl": "Vozni red v Novem mestu velja od 5. maja."}
SOURCES = {"conllu": "CoNLL-U", "vert": "vertical", "jsonl": "JSONL", "xml": "TEI", "w.xml": "tokenised TEI"}
_ROW = "{}\t{}" + "\t_" * 8 + "\n"


def _running_text(path: Path) -> Iterator[str]:
    """A paragraph for each document of a CoNLL-U file."""
    words: list[str] = []
    for line in read_lines(path):
        if line.startswith("# newdoc") and words:
            yield "".join(words).rstrip() + "\n\n"
            words = []
        elif line[:1].isdigit():
            words.append(line.split("\t", 2)[1] + " " * ("SpaceAfter=No" not in line))
    yield "".join(words)


class Inputs:
    def __init__(self, data: Path, work: Path, lang: str) -> None:
        self.data, self.work, self.lang = data, work, lang
        self._tokenizer = Tokenizer(FAMILY[lang], lang)
        self._texts: dict[int, tuple[Path, int]] = {}

    def text(self, tokens: int) -> tuple[Path, int]:
        """A file of about so many tokens, or of all there are, and their number. 0 gives one sentence."""
        if tokens not in self._texts:
            files = [self.data / "silver" / f"{name}.conllu.xz" for name in SILVER[self.lang]]
            blocks = cut_blocks(chunk for file in files for chunk in _running_text(file))
            path, count = self.work / f"{self.lang}-{tokens}.txt", 0
            with open(path, "w", encoding="utf-8") as stream:
                for block in blocks if tokens else [SENTENCE[FAMILY[self.lang]]]:
                    stream.write(block)
                    count += len(self._tokenizer.cut(block).starts)
                    if count >= tokens:
                        break
            self._texts[tokens] = path, count
        return self._texts[tokens]

    def sentences(self, tokens: int) -> Iterator[list[str]]:
        for block in cut_blocks(read_chunks(self.text(tokens)[0])):
            starts, ends, edges = (each.tolist() for each in self._tokenizer.cut(block))
            words = [block[start:end] for start, end in zip(starts, ends, strict=True)]
            yield from (words[first:last] for first, last in pairwise(edges))

    def _sentence_texts(self, tokens: int) -> Iterator[str]:
        for block in cut_blocks(read_chunks(self.text(tokens)[0])):
            starts, ends, edges = (each.tolist() for each in self._tokenizer.cut(block))
            yield from (" ".join(block[starts[first] : ends[last - 1]].split()) for first, last in pairwise(edges))

    def watch_list(self) -> Path:
        """Two thousand names from the training corpus of news."""
        sentences = stream_corpus(self.data / "corpora" / f"{self.lang}-news" / "train.conllu.gz")
        spans = ((each.forms[start:end], kind) for each in sentences for start, end, kind in each.entities or ())
        rows = {" ".join(words): kind for words, kind in spans if kind in ("PER", "ORG") and "".join(words).isalpha()}
        return _write(self.work / f"{self.lang}-names.csv", ["name,type", *map(",".join, islice(rows.items(), 2000))])

    def words(self, tokens: int) -> list[str]:
        """The text's first distinct words: one for every 200 tokens, and at least one."""
        distinct = dict.fromkeys(word for words in self.sentences(tokens) for word in words if word.isalpha())
        return list(distinct)[: max(1, tokens // 200)]

    def latin_vertical(self, tokens: int) -> str:
        """Ready-cut tokens for UDPipe."""
        return fold.latin("".join("\n".join(words) + "\n\n" for words in self.sentences(tokens)))

    def converted(self, tokens: int, kind: str) -> Path:
        """The same text, untagged, as one of `SOURCES`; respelled; or `short`, with a sentence on each line."""
        source, sentences = self.text(tokens)[0], self.sentences(tokens)
        paragraphs = filter(str.strip, read_lines(source))
        lines = {
            "bare.txt": (fold.bare(fold.latin(line)) for line in read_lines(source)),
            "cyrillic.txt": map(fold.cyrillic, read_lines(source)),
            "short.txt": self._sentence_texts(tokens),
            "short.jsonl": (json.dumps({"text": text}, ensure_ascii=False) for text in self._sentence_texts(tokens)),
            "jsonl": (json.dumps({"text": paragraph}, ensure_ascii=False) for paragraph in paragraphs),
            "xml": _tei(map(_escaped, paragraphs)),
            "w.xml": _tei(f"<s><w>{'</w> <w>'.join(map(_escaped, words))}</w></s>" for words in sentences),
            "vert": ("\n".join(["<s>", *map(_escaped, words), "</s>"]) for words in sentences),
            "conllu": ("".join(_ROW.format(*word) for word in enumerate(words, 1)) for words in sentences),
        }
        path = source.with_suffix(f".{kind}")
        return path if path.exists() else _write(path, lines[kind])

    def lemmas(self, step: int) -> tuple[Path, int]:
        """A DELAS of one in so many bundled lemmas, and their number."""
        files = sorted((LEXICONS / FAMILY[self.lang]).glob("*.delas"))
        lines = [line for file in files for _, line in content_lines(file)][::step]
        return _write(self.work / f"{self.lang}-{step}.delas", lines), len(lines)

    def corpus(self, step: int) -> tuple[Path, int]:
        """One in so many training sentences of news and tweets, and their number of tokens."""
        names = [
            f"{lang}-{kind}" for lang in FAMILY if FAMILY[lang] == FAMILY[self.lang] for kind in ("news", "tweets")
        ]
        texts = [read_text(self.data / "corpora" / name / "train.conllu.gz") for name in names]
        sentences = [sentence + "\n" for text in texts for sentence in text.strip().split("\n\n")][::step]
        path = _write(self.work / f"{self.lang}-train-{step}.conllu", sentences)
        return path, sum(map(len, stream_corpus(path)))

    def tweets(self, count: int) -> tuple[Path, int]:
        """Up to so many distinct sentences of tweets, as a JSON list, and their number of tokens."""
        folders = [self.data / "corpora" / name for name in TWEETS[FAMILY[self.lang]]]
        sentences = [each for folder in folders for file in sorted(folder.glob("*.gz")) for each in stream_corpus(file)]
        texts = {" ".join(sentence.forms): len(sentence) for sentence in sentences[:count]}
        path = self.work / f"{self.lang}-tweets.json"
        path.write_text(json.dumps(list(texts)))
        return path, sum(texts.values())


def _write(path: Path, lines: Iterable[str]) -> Path:
    with open(path, "w", encoding="utf-8") as stream:
        stream.writelines(line + "\n" for line in lines)
    return path


def _tei(paragraphs: Iterable[str]) -> Iterator[str]:
    yield '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body>'
    yield from (f"<p>{paragraph}</p>" for paragraph in paragraphs)
    yield "</body></text></TEI>"


def _escaped(text: str) -> str:
    return "".join(filter(str.isprintable, text)).replace("&", "&amp;").replace("<", "&lt;")
