import random

import pytest

from hybridtag.errors import HybridtagError, LexiconError
from hybridtag.lexicon.formats.dela import format_entry
from hybridtag.lexicon.formats.unitex_bin import read_bin

RECORDS = [".N:fs1q,.N:fp2q", "1a.N+Conc:fs2q", "2i 1.N+Top:ms2q", "_3o jest.ABB"]
WORDS = {"kuća": 0, "kuće": 1, "Novog Sada": 2, "t.j.": 3}
LINES = {
    "kuća,.N:fs1q",
    "kuća,.N:fp2q",
    "kuće,kuća.N+Conc:fs2q",
    "Novog Sada,Novi Sad.N+Top:ms2q",
    "t\\.j\\.,to jest.ABB",
}


def trie(words):
    """States as (record or None, {character: state})."""
    prefixes = sorted({word[:end] for word in words for end in range(len(word) + 1)})
    return [(words.get(p), {q[-1]: at for at, q in enumerate(prefixes) if q and q[:-1] == p}) for p in prefixes]


def variable(value):
    """Always three bytes, so that offsets are known in advance."""
    return bytes([0xA0 | value & 31]) + (value >> 5).to_bytes(2, "little")


def compile_states(states, header, records=RECORDS):
    """The bytes of a .bin. `bin2` needs a trie, as it puts each record on the arc into its state."""

    def state_bytes(record, arcs, offsets):
        final = record is not None
        if header == 0:
            head = (len(arcs) | (0 if final else 0x8000)).to_bytes(2) + (record.to_bytes(3) if final else b"")
            return head + b"".join(ord(c).to_bytes(2) + offsets[target].to_bytes(3) for c, target in arcs.items())
        numbers = [2 * len(arcs) + final, *([record] if final and header == 1 else [])]
        for character, target in arcs.items():
            output = states[target][0]
            if header == 1:
                numbers += [ord(character), offsets[target]]
            else:
                numbers += [ord(character), 2 * offsets[target] + (output is not None)]
                numbers += [] if output is None else [*map(ord, records[output]), 0]
        return b"".join(map(variable, numbers))

    offsets = [9 if header else 4]
    for state in states:
        offsets.append(offsets[-1] + len(state_bytes(*state, [0] * len(states))))
    start = bytes([header, header, 3, 3, 3]) + (9).to_bytes(4) if header else offsets[-1].to_bytes(4)
    return start + b"".join(state_bytes(*state, offsets) for state in states)


@pytest.fixture
def save(tmp_path):
    def save(data, records=RECORDS):
        (tmp_path / "d.bin").write_bytes(data)
        (tmp_path / "d.inf").write_text("\r\n".join([f"{len(records):010}", *records, ""]), "utf-16", newline="")
        return tmp_path / "d.bin"

    return save


@pytest.mark.parametrize("header", [0, 1, 2])
def test_each_header(save, header):
    assert set(map(format_entry, read_bin(save(compile_states(trie(WORDS), header))))) == LINES


def test_a_missing_inf_is_named(save):
    path = save(compile_states(trie(WORDS), 0))
    path.with_suffix(".inf").unlink()
    with pytest.raises(LexiconError, match=r"d\.inf is missing"):
        list(read_bin(path))


@pytest.mark.parametrize("header", [0, 1])
@pytest.mark.parametrize(
    ("states", "cause"),
    [
        ([(None, {"a": 1}), (0, {"b": 0})], "cyclic"),
        ([*((None, {"a": at + 1, "b": at + 1}) for at in range(60)), (0, {})], "past the limit"),
        ([*((None, {"a": at + 1, "b": at + 1}) for at in range(60)), (None, {})], "ends in no word"),
        ([*((None, {"a": at + 1}) for at in range(1100)), (0, {})], "longer than"),
        ([(None, {"a": 1}), (9, {})], "not in the .inf"),
        ([(None, {"a": 1}), (2, {})], "does not fit"),
    ],
)
def test_a_bad_automaton_is_refused_before_its_first_entry(save, header, states, cause):
    with pytest.raises(LexiconError, match=f"d.bin: .*{cause}"):
        next(read_bin(save(compile_states(states, header))))


@pytest.mark.parametrize("header", [0, 1, 2])
def test_damaged_files_give_entries_or_clean_errors(save, header):
    chance, refused = random.Random(header), 0
    for _ in range(700):
        data, records = bytearray(compile_states(trie(WORDS), header)), list(RECORDS)
        for _ in range(chance.randint(0, 3)):
            data[chance.randrange(len(data))] = chance.choice([0, 1, 0x80, 0xD8, 0xFF, chance.randrange(256)])
        if chance.random() < 0.3:
            records[chance.randrange(4)] = "".join(chance.choices("_19a .,\\-:+N", k=chance.randint(0, 9)))
        if chance.random() < 0.1:
            del data[chance.randrange(len(data)) :]
        try:
            lines = [format_entry(entry).encode() for entry in read_bin(save(data, records))]
            assert all(b"\n" not in line for line in lines)
        except HybridtagError:
            refused += 1
    assert 100 < refused < 700
