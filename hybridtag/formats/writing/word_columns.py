"""Columns of words and of tags. Each is rendered once, when it is first written, and kept with the tagger's words."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hybridtag.core.arrays import Array, Growing
from hybridtag.core.batch import Sense, Senses, Tag, Words
from hybridtag.core.locks import new_lock
from hybridtag.formats.writing.pieces import SPARE, Column, Pieces
from hybridtag.text.escaping import printable

_LOCK = new_lock()


def word_column(words: Words, choices: Array, render: Callable[[Words, slice], Pieces], rows: Any = None) -> Column:
    """A column of words, as `render` writes a run of them."""
    return Column(_kept(words, render, choices, lambda run: render(words, run)), choices, rows)


def tag_column(words: Words, choices: Array, render: Callable[[Tag], str], rows: Any = None) -> Column:
    """A column of the tags of these words."""
    tags = tag_numbers(words, choices)
    return Column(_kept(words, render, tags, lambda run: Pieces.of([*map(render, words.tags[run])])), tags, rows)


def sense_column(words: Words, senses: Senses, render: Callable[[Sense], str]) -> Column:
    """A column of the tokens' dictionary readings."""
    numbers, table = senses
    return Column(_kept(words, render, numbers, lambda run: Pieces.of([*map(render, table[run])])), numbers)


def token_column(words: Words, choices: Array, render: Callable[[Array], list[str]], rows: Array) -> Column:
    """A column of the words in `rows`, each as `render` writes the first of the rows to have it."""
    key, own = f"{render.__module__}.{render.__name__}.places", choices[rows]
    with _LOCK:
        if key not in words.rendered:
            words.rendered[key] = (Growing(np.int32),)
        (places,) = words.rendered[key]
        places.make_room(max(own.max(initial=-1) + 1 - len(places), 0)).fill(-1)
        unseen = np.flatnonzero(places.view.take(own) < 0)
        new, firsts = np.unique(own[unseen], return_index=True)
        numbers = np.arange(len(new)) + places.view.max(initial=-1) + 1
        pieces = _kept(words, render, numbers, lambda _: Pieces.of(render(rows[unseen[firsts]])))
        places.view[new] = numbers
        return Column(pieces, places.view.take(own), rows)


def tag_numbers(words: Words, choices: Array) -> Array:
    """The place in `words.tags` of each of these words' tags."""
    return np.asarray(words.tag_numbers.view.take(choices))


def forms(words: Words, run: slice) -> Pieces:
    return Pieces.of_run(words.form, run, printable)


def _kept(words: Words, owner: Callable[..., Any], choices: Array, render: Callable[[slice], Pieces]) -> Pieces:
    """The pool that is kept under the name of `owner`, filled as far as `choices` reach."""
    key, needed = f"{owner.__module__}.{owner.__name__}", int(choices.max(initial=-1)) + 1
    with _LOCK:
        if key not in words.rendered:
            words.rendered[key] = data, bounds = Growing(np.uint8), Growing(np.int64)
            data.grow(SPARE)
            bounds.grow(1)
        data, bounds = words.rendered[key]
        if needed >= len(bounds):
            new, end = render(slice(len(bounds) - 1, needed)), bounds.view[-1]
            data.truncate(end)
            data.extend(new.data)
            bounds.extend(new.bounds[1:] + end)
        return Pieces(data.view, bounds.view)
