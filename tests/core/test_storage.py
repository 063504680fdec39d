import gzip
import multiprocessing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Growing
from hybridtag.core.files import read_lines
from hybridtag.core.hashing import KeyIndex, KeyTable, word_keys
from hybridtag.core.outputs import write_whole
from hybridtag.errors import InputError, ModelError, OutputError


@given(st.lists(st.lists(st.integers(0, 40) | st.integers(0, 2**64 - 1), max_size=50)))
def test_a_key_table_numbers_keys_as_a_dict_does(batches):
    table, numbers = KeyTable(), {}
    for batch in batches:
        keys = np.array(batch, np.uint64)
        new = [batch.index(key) for key in dict.fromkeys(batch) if key not in numbers]
        found, firsts = table.add(keys)
        assert (found.tolist(), firsts.tolist()) == ([numbers.setdefault(key, len(numbers)) for key in batch], new)
    assert table.keys.tolist() == list(numbers)


@pytest.mark.parametrize("size", [0, 1, 2, 3, 11, 12, 95, 96, 30_000])
def test_a_key_index_finds_its_words_and_no_others(size):
    keys = word_keys([f"word{number}" for number in range(size + 500)])
    assert KeyIndex(keys[:size]).find(keys).tolist() == [*range(size), *[-1] * 500]


def test_stored_pilots_are_used_only_if_they_fit_the_keys():
    keys, others = word_keys([f"word{number}" for number in range(1800)]).reshape(2, -1)
    pilots = KeyIndex(keys).pilots
    for own, given_pilots in ((keys, pilots), (others, pilots), (keys[:40], pilots)):
        assert KeyIndex(own, given_pilots).find(own).tolist() == list(range(len(own)))
    assert KeyIndex(keys[:-9], pilots).pilots.tolist() == pilots.tolist() != KeyIndex(keys[:-9]).pilots.tolist()


@given(st.lists(st.text(), unique=True))
def test_distinct_words_have_distinct_keys_wherever_they_stand(words):
    keys = word_keys(words).tolist()
    assert len(set(keys)) == len(words)
    assert word_keys(words[::-1]).tolist() == keys[::-1]


def test_an_archive_gives_back_its_arrays_and_notices_any_damage(tmp_path):
    path = tmp_path / "saved"
    arrays = {"turned": np.arange(6, dtype=np.int16).reshape(2, 3).T, "empty": np.zeros((0, 4), np.float32)}
    Archive({"word": "кућа"}, arrays).save(path, "thing", 2)
    loaded = Archive.load(path, "thing", 3)
    assert loaded.meta == {"word": "кућа"}
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded.arrays[name], array, strict=True)
    for kind, version, message in [("other", 2, "found a thing"), ("thing", 1, "newer format")]:
        with pytest.raises(ModelError, match=message):
            Archive.load(path, kind, version)
    data, damaged = path.read_bytes(), tmp_path / "damaged"
    for at in range(len(data)):
        for content in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            damaged.unlink(missing_ok=True)
            damaged.write_bytes(content)
            with pytest.raises(ModelError):
                Archive.load(damaged, "thing", 2)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_are_the_same_however_saved_and_wherever_a_chunk_ends(tmp_path, end, encoding):
    lines = ["č", "", "ђа\u2028x"] * 40_000
    (tmp_path / "text.gz").write_bytes(gzip.compress(end.join(lines).encode(encoding), 1))
    assert list(read_lines(tmp_path / "text.gz")) == lines


def test_an_undecodable_file_names_its_line_and_the_option(tmp_path):
    (tmp_path / "old.txt").write_bytes("pas\nkuća\n".encode("windows-1250"))
    with pytest.raises(InputError, match=r"old.txt:2: .*--encoding"):
        list(read_lines(tmp_path / "old.txt"))
    assert list(read_lines(tmp_path / "old.txt", "windows-1250")) == ["pas", "kuća"]


def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")

    def pieces():
        yield b"new" * 100_000
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_whole(path, pieces())
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "old")]
    with pytest.raises(OutputError, match="cannot write"):
        write_whole(tmp_path / "missing" / "out", [])


def test_a_large_growing_array_keeps_its_rows_and_is_not_shared_with_a_fork():
    table = Growing(np.int32, 4)
    for start in range(0, 400_000, 50_000):
        table.extend(np.arange(start, start + 50_000)[:, None].repeat(4, axis=1))
    child = multiprocessing.get_context("fork").Process(target=table.view.fill, args=(0,))
    child.start()
    child.join()
    assert child.exitcode == 0
    assert table.taken(np.array([399_999, 7])).view.tolist() == [[399_999] * 4, [7] * 4]
