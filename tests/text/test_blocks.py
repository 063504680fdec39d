import pytest

from hybridtag.text.blocks import MAX_BLOCK, MAX_WORD, MIN_BLOCK, cut_blocks

SENTENCE = "Stigao je prof. Ilić iz\nBeograda. "


def chunked(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


@pytest.mark.parametrize(
    ("unit", "block_end"),
    [
        (SENTENCE * 30 + "\n\n", "\n\n"),
        ((SENTENCE * 30 + "\n\n").replace("\n", "\r\n"), "\r\n\r\n"),
        (SENTENCE * 30 + "\n", "Beograda. \n"),
        (SENTENCE, "Beograda. "),
        (SENTENCE.replace("\n", "\r\n"), "Beograda. "),
        ("12 ", " "),
        ("reč,", "reč"),
        (" ", " "),
    ],
    ids=range(8),
)
def test_blocks_end_at_the_best_place_whatever_the_chunks(unit, block_end):
    text = unit * (200_000 // len(unit))
    blocks = list(cut_blocks([text]))
    assert "".join(blocks) == text
    assert len(blocks) > 3
    assert all(MIN_BLOCK <= len(block) <= MAX_BLOCK and block.endswith(block_end) for block in blocks[:-1])
    for size in (7, 4096, MAX_BLOCK, MAX_BLOCK + 1):
        assert list(cut_blocks(chunked(text, size))) == blocks


@pytest.mark.parametrize("size", [1000, 10**7])
def test_a_huge_word_stays_whole_up_to_the_limit(size):
    word = "a" * 400_000
    assert list(cut_blocks(chunked(word + " b", size))) == [word, " b"]
    assert [len(block) for block in cut_blocks(chunked("a" * (2 * MAX_WORD + 5), size))] == [MAX_WORD, MAX_WORD, 5]


def test_no_text_gives_no_block():
    assert list(cut_blocks(["", ""])) == []


@pytest.mark.parametrize("broken", ["Za-\ngrebu", "Za\u00ad \r\n  grebu", "Za¬\ngrebu"])
def test_no_block_ends_inside_a_broken_word(broken):
    for shift in range(len(broken) + 1):
        blocks = list(cut_blocks([" " * shift + f"{broken} " * 10_000]))
        assert len(blocks) > 1 and all(block.endswith("grebu ") for block in blocks)
