"""The benchmarks' input files, made from the raw texts and corpora. No text is repeated."""

import json
from itertools import pairwise
from pathlib import Path

from hybridtag.corpus import read_corpus
from hybridtag.files import read_chunks
from hybridtag.resources import FAMILY
from hybridtag.text import fold
from hybridtag.text.blocks import cut_blocks
from hybridtag.text.tokenizer import Tokenizer

RAW = {"sr": ["sr-novels", "hr-novels"], "hr": ["hr-novels", "sr-novels"], "sl": ["sl-novels", "sl-parliament"]}
TWEETS = {"hbs": ["sr-tweets", "hr-tweets"], "sl": ["sl-tweets"]}
SENTENCE = {"hbs": "Red vožnje u Novom Sadu važi od 5. maja.", "sl": "Vozni red v Novem mestu velja od 5. maja."}


class Inputs:
    def __init__(self, data: Path, work: Path, lang: str) -> None:
        self.data, self.work, self.lang = data, work, lang
        self._tokenizer = Tokenizer(FAMILY[lang], lang)
        self._texts: dict[int, tuple[Path, int]] = {}

    def text(self, tokens: int) -> tuple[Path, int]:
        """A file of about so many tokens, or of all there are, and their number. 0 gives one sentence."""
        if tokens not in self._texts:
            files = [self.data / "raw" / f"{name}.txt.xz" for name in RAW[self.lang]]
            blocks = cut_blocks(chunk for file in files for chunk in read_chunks(file))
            path, count = self.work / f"{self.lang}-{tokens}.txt", 0
            with open(path, "w", encoding="utf-8") as stream:
                for block in blocks if tokens else [SENTENCE[FAMILY[self.lang]]]:
                    stream.write(block)
                    count += len(self._tokenizer.cut(block).starts)
                    if count >= tokens:
                        break
            self._texts[tokens] = path, count
        return self._texts[tokens]

    def sentences(self, tokens: int) -> list[list[str]]:
        result = []
        for block in cut_blocks(read_chunks(self.text(tokens)[0])):
            starts, ends, edges = (each.tolist() for each in self._tokenizer.cut(block))
            words = [block[start:end] for start, end in zip(starts, ends, strict=True)]
            result += [words[first:last] for first, last in pairwise(edges)]
        return result

    def latin_vertical(self, tokens: int) -> str:
        """Ready-cut tokens for UDPipe."""
        return fold.latin("".join("\n".join(words) + "\n\n" for words in self.sentences(tokens)))

    def converted(self, tokens: int, kind: str) -> Path:
        """The same text as untagged `conllu`, `vert`, `jsonl` or TEI `xml`."""
        source = self.text(tokens)[0]
        path = source.with_suffix(f".{kind}")
        paragraphs = [line for line in source.read_text("utf-8").splitlines() if line.strip()]
        if kind == "jsonl":
            lines = [json.dumps({"text": paragraph}, ensure_ascii=False) for paragraph in paragraphs]
        elif kind == "xml":
            body = [f"<p>{_escaped(paragraph)}</p>" for paragraph in paragraphs]
            lines = ['<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body>', *body, "</body></text></TEI>"]
        elif kind == "vert":
            lines = [line for words in self.sentences(tokens) for line in ("<s>", *map(_escaped, words), "</s>")]
        else:
            rows = ([f"{n}\t{word}" + "\t_" * 8 for n, word in enumerate(words, 1)] for words in self.sentences(tokens))
            lines = ["\n".join(each) + "\n" for each in rows]
        path.write_text("\n".join(lines) + "\n", "utf-8")
        return path

    def tweets(self, count: int) -> tuple[Path, int]:
        """Up to so many distinct sentences of tweets, as a JSON list, and their number of tokens."""
        folders = [self.data / "corpora" / name for name in TWEETS[FAMILY[self.lang]]]
        sentences = [each for folder in folders for file in sorted(folder.glob("*.gz")) for each in read_corpus(file)]
        texts = {" ".join(sentence.forms): len(sentence) for sentence in sentences[:count]}
        path = self.work / f"{self.lang}-tweets.json"
        path.write_text(json.dumps(list(texts)))
        return path, sum(texts.values())


def _escaped(text: str) -> str:
    return "".join(filter(str.isprintable, text)).replace("&", "&amp;").replace("<", "&lt;")
