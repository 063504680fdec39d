import numpy as np
import pytest

from hybridtag.grammar.compile.compiler import compile_grammars
from hybridtag.grammar.match.recognizer import Recognizer
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.formats.dela import parse_line
from hybridtag.lexicon.store import Lexicon
from hybridtag.text import fold
from hybridtag.text.tokenizer import Tokenizer

DELAF = """
u,.PREP+p7
kuća,.N+Conc:fs1q
kuće,kuća.N+Conc:fs2q:fp1q
kući,kuća.N+Conc:fs3q:fs7q
lepa,lep.A:aefs1g
lep,.A:akms1g
grad,.N:ms1q
sad,.ADV
Sad,.N+NProp:ms1q
Nišu,Niš.N+NProp+Top+Gr:ms7q
nisu,jesam.V+Aux:Pzph
Čačku,Čačak.N+NProp+Top+Gr:ms7q
Novom Sadu,Novi Sad.N+NProp+Top+Gr:ms7q
Ana,.N+NProp+Hum:fs1v
aspirina,aspirin.N:ms2q
"""


@pytest.fixture(scope="session")
def dictionaries():
    return Dictionaries(Lexicon.build(entry for line in DELAF.splitlines() for entry in parse_line(line)))


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Save a file in a scratch folder, and return its path."""
    folder = tmp_path_factory.mktemp("grammar")

    def save(name, text):
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")
        return folder / name

    return save


@pytest.fixture(scope="session")
def graph(write):
    """Save a graph of boxes in a row. A box given as (content, *targets) leads there instead; the first is box 2."""

    def save(*boxes, name="main"):
        lines = ['"<E>" 0 0 1 2 ', '"" 0 0 0 ']
        for number, box in enumerate(boxes, 2):
            content, *targets = box if isinstance(box, tuple) else (box, number + 1 if number <= len(boxes) else 1)
            escaped = content.replace('"', '\\"')
            lines.append(f'"{escaped}" 0 0 {len(targets)} {" ".join(map(str, targets))} ')
        return write(f"{name}.grf", "\n".join(["#Unigraph", "#", str(len(lines)), *lines, ""]))

    return save


@pytest.fixture(scope="session")
def spans(dictionaries, write):
    """The (text, label) pairs that a grammar finds, given as a path, in our notation, or as a recognizer."""

    def find(grammar, text):
        if not isinstance(grammar, Recognizer):
            path = write("main.grammar", grammar) if isinstance(grammar, str) else grammar
            grammar = Recognizer(compile_grammars([path])["grammars"], dictionaries)
        starts, ends, sentences = Tokenizer("hbs").cut(text)
        numbers = {}
        types = np.array([numbers.setdefault(text[a:b], len(numbers)) for a, b in zip(starts, ends, strict=True)], "i4")
        words = fold.each(fold.latin, list(numbers))
        glued = starts == np.append(-1, ends)[:-1]
        compounds = dictionaries.compounds(dictionaries.compound_keys(words), types, glued, sentences)
        rows = grammar.describe(words, dictionaries.lookup(words))
        found = grammar.find(rows, types, glued, sentences, compounds, words)
        return [(text[starts[a] : ends[b - 1]], found.names[label]) for a, b, label in zip(*found[:3], strict=True)]

    return find


@pytest.fixture(scope="session")
def locate(run, write):
    """Run `locate` with Unitex's tokens and the small dictionary."""
    letters = "abcčćdđefghijklmnoprsštuvxyzž"
    alphabet = write("Alphabet.txt", "".join(f"{letter.upper()}{letter}\n" for letter in letters))
    lexicon = write("small.dic", DELAF)
    return lambda path, text, *options: run(
        "locate", path, "--alphabet", alphabet, "--lexicon", lexicon, *options, stdin=text.encode()
    )
