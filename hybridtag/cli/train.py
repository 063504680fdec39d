import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hybridtag.errors import InputError
from hybridtag.resources import FAMILY

_FILE = click.Path(exists=True, dir_okay=False)


@click.command()
@click.argument("files", nargs=-1, type=_FILE, metavar="[RECIPE.toml]")
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The model.")
@click.option("--data", type=click.Path(exists=True, file_okay=False), help="Where the recipe's corpora are.")
@click.option("--train", "corpora", multiple=True, type=_FILE, help="Corpora, instead of a recipe.")
@click.option("--dev", type=_FILE, help="With --train: a corpus to score the model on.")
@click.option("-l", "--lang", type=click.Choice(list(FAMILY)), help="With --train: the tags are this language's MSDs.")
@click.option("--lexicon", multiple=True, type=click.Path(exists=True), help="Dictionaries and grammars to use.")
@click.option("--strategy", type=click.Choice(["joint", "pos-seg", "seg-pos"]), help="Default: joint.")
@click.option("--lexicon-features/--no-lexicon-features", default=None, help="Default: use them.")
@click.option("--seed", type=click.IntRange(0, 2**31))
def command(
    files: tuple[str, ...],
    output: Path,
    data: str | None,
    corpora: tuple[str, ...],
    dev: str | None,
    lang: str | None,
    **overrides: Any,
) -> None:
    """Train a model from a recipe, or with --train FILE... from corpora in any language and tagset.

    Corpora are CoNLL-U, .cupt or IOB columns. Options override the recipe.
    """
    from hybridtag.corpus import read_corpus
    from hybridtag.model import check_target
    from hybridtag.training.card import write_card
    from hybridtag.training.recipe_reader import read_recipe, short_recipe
    from hybridtag.training.run import Training

    if corpora and not any(file.endswith(".toml") for file in files):
        recipe = short_recipe(output.absolute().name, corpora + files, dev, lang)
    elif len(files) == 1 and not (corpora or dev or lang):
        recipe, data = read_recipe(files[0]), data or str(Path(files[0]).parent)
    else:
        raise click.UsageError("give either one recipe, or --train FILE... with --dev and --lang as needed")
    recipe = replace(recipe, **{key: value for key, value in overrides.items() if value not in (None, ())})
    check_target(output)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X", force=True)
    logging.getLogger("hybridtag").setLevel(logging.INFO)

    folder = Path(data or ".")
    # A fault that only scoring would meet must not cost the trained model.
    for path in (folder / name for name in recipe.files()):
        if not path.is_file():
            raise InputError("no such file: correct the recipe, or give its folder with --data", path)
    for path in (folder / corpus.dev for corpus in recipe.corpus if corpus.dev):
        if not read_corpus(path):
            raise InputError("there are no sentences to score the model on", path)
    training = Training(recipe, folder)
    model = training.model()
    model.card = write_card(model, recipe, training.passages, folder)
    model.save(output)
    click.echo(model.card, nl=False)
