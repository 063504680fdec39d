import pickle
import random

import numpy as np
import pytest

from hybridtag.core.strings import Strings
from hybridtag.formats.writing.pieces import Pieces
from hybridtag.text.escaping import escape_each


def random_strings(chance, count, letters):
    return ["".join(chance.choices(letters, k=chance.choice([0, 1, 3, 40]))) for _ in range(count)]


@pytest.mark.parametrize("letters", ["ab", "ačж😀", "a\n\r\0\ud83d\ude00"])
def test_strings_behave_as_a_list_does(letters):
    chance, strings, expected = random.Random(1), Strings(), []
    for count in (0, 1, 5, 300):
        expected += (new := random_strings(chance, count, letters))
        strings.extents.extend(strings.store(new))
        picked = chance.choices(range(len(expected)), k=len(expected))
        assert list(strings) == [strings[at] for at in range(len(strings))] == expected
        assert strings.pick(np.array(picked, np.int32)) == [expected[at] for at in picked]
        other = Strings.of(["first"])
        other.extents.extend(other.store_from(strings, np.array(picked, np.int32)))
        assert list(other) == ["first", *[expected[at] for at in picked]]
        assert strings[2::3] == expected[2::3]
    assert strings[-1] == expected[-1]
    assert list(pickle.loads(pickle.dumps(strings))) == expected


@pytest.mark.parametrize("odd", ["č", "", "a<b", "a-\nb", "\ud800"])
def test_a_long_run_is_written_as_its_strings_are(odd):
    def mend(strings):
        return escape_each([each or "_" for each in strings])

    words = [f"reč{number}" for number in range(600)]
    words[400] = odd
    pieces = Pieces.of_run(Strings.of(words), slice(5, 550), mend, "[", "]")
    assert [pieces.piece(at).decode() for at in range(545)] == [f"[{each}]" for each in mend(words[5:550])]
