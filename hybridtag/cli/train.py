import logging
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hybridtag.cli._options import output_options
from hybridtag.core.files import note_read
from hybridtag.core.outputs import beside, refuse_if_read, write_errors, write_text
from hybridtag.core.resources import MODELS
from hybridtag.errors import InputError, OutputError
from hybridtag.formats.inputs import find_files
from hybridtag.jobs.targets import Destination
from hybridtag.languages import FAMILY, bundled_lexicon

if TYPE_CHECKING:
    from hybridtag.model import Model
    from hybridtag.training.recipe import Recipe

_CORPORA = click.Path(exists=True)


@click.command()
@click.argument("files", nargs=-1, type=_CORPORA, metavar="[RECIPE.toml]")
@output_options("The model's folder.", required=True)
@click.option("--data", type=click.Path(exists=True, file_okay=False), help="Where the recipe's corpora are.")
@click.option("--train", "corpora", multiple=True, type=_CORPORA, help="Files or folders, instead of a recipe.")
@click.option("--base", metavar="LANG|PATH", help="With --train: adapt this bundled or trained model.")
@click.option("--dev", type=click.Path(exists=True, dir_okay=False), help="With --train: a corpus to score on.")
@click.option("-l", "--lang", type=click.Choice(list(FAMILY)), help="With --train: the tags are this language's MSDs.")
@click.option("--parse", is_flag=True, help="With --train: also learn the trees, for `tag --parse`.")
@click.option("--lexicon", multiple=True, type=click.Path(exists=True), help="Default with -l: the bundled ones.")
@click.option("--strategy", type=click.Choice(["joint", "pos-seg", "seg-pos"]), help="Default: joint.")
@click.option("--lexicon-features/--no-lexicon-features", default=None, help="Default: use them.")
@click.option("--seed", type=click.IntRange(0, 2**31))
@click.option("--checkpoints", type=click.Path(file_okay=False, path_type=Path), help="Keep each step's result here.")
def command(
    files: tuple[str, ...],
    destination: Destination,
    data: str | None,
    corpora: tuple[str, ...],
    base: str | None,
    dev: str | None,
    lang: str | None,
    parse: bool,
    checkpoints: Path | None,
    **overrides: Any,
) -> None:
    """Train a model from a recipe, or with --train FILE... from corpora in any language and tagset.

    Corpora are CoNLL-U, .cupt or IOB columns. Options override the recipe. With --base, training continues from a
    model, and a few thousand tokens are enough.
    """
    from hybridtag.formats.corpus import read_corpus
    from hybridtag.training.adapting.card import write_adapted_card
    from hybridtag.training.adapting.procedure import Adaptation, adapting_recipe
    from hybridtag.training.recipe_reader import read_recipe, short_recipe

    if not (output := destination.path):
        raise click.UsageError("a model is a folder: give -o its name")
    overrides = {key: value for key, value in overrides.items() if value not in (None, ())}
    name, is_short = output.absolute().name, corpora and not any(file.endswith(".toml") for file in files)
    base_model = None
    if base is not None:
        if not is_short or parse or data or checkpoints or overrides.keys() - {"seed"}:
            raise click.UsageError("--base needs --train FILE..., and takes only --dev, --lang and --seed beside it")
        base_model = _load_base(base)
        lang = lang or (base if base in FAMILY else None)
        recipe = adapting_recipe(base_model, name, find_files(corpora + files), dev, lang)
    elif is_short:
        recipe = short_recipe(name, tuple(find_files(corpora + files)), dev, lang, parse)
        if lang and overrides.get("lexicon_features", True):
            recipe = replace(recipe, lexicon=(str(bundled_lexicon(lang)),))
    elif len(files) == 1 and not (corpora or dev or lang or parse):
        recipe, data = read_recipe(files[0]), data or str(Path(files[0]).parent)
    else:
        raise click.UsageError("give either one recipe, or --train FILE... with --dev, --lang and --parse as needed")
    recipe = replace(recipe, **overrides)
    folder = Path(data or ".")
    for path in (*(folder / name for name in recipe.files(spelling=True)), *map(Path, recipe.lexicon)):
        note_read(path)
    shares_folder = _check_folder(output, destination.force)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X", force=True)
    logging.getLogger("hybridtag").setLevel(logging.INFO)

    # A fault that only scoring would meet must not cost the trained model.
    for path in (folder / name for name in recipe.files(spelling=True)):
        if not path.is_file():
            raise InputError("no such file: correct the recipe, or give its folder with --data", path)
    for path in (folder / corpus.dev for corpus in recipe.corpus if corpus.dev):
        if not read_corpus(path):
            raise InputError("there are no sentences to score the model on", path)
    own_checkpoints = beside(output, ".checkpoints") if recipe.silver and not checkpoints else None
    if base_model:
        adaptation = Adaptation(base_model, recipe)
        model = adaptation.model()
        model.card = write_adapted_card(model, adaptation)
    else:
        model = _train(recipe, folder, checkpoints or own_checkpoints, parse, destination)
    if shares_folder:
        _save_among_other_files(model, output)
    else:
        model.save(output)
    if own_checkpoints:
        shutil.rmtree(own_checkpoints)
    write_text(None, [model.card])


def _load_base(base: str) -> "Model":
    from hybridtag.model import Model

    if base not in FAMILY and not os.path.exists(base):
        raise click.UsageError(f"--base takes {', '.join(FAMILY)} or a model's folder, not '{base}'")
    return Model.load(MODELS / FAMILY[base] if base in FAMILY else base, network=True)


def _train(recipe: "Recipe", data: Path, checkpoints: Path | None, parse: bool, destination: Destination) -> "Model":
    from hybridtag.training.card import write_card
    from hybridtag.training.procedure import Training

    training = Training(recipe, data, checkpoints)
    if parse and not any(set(sentence.deprels or ()) - {"_"} for sentence in training.text.sentences):
        raise InputError("--parse needs a treebank, and no corpus has HEAD and DEPREL", recipe.corpus[0].train)
    if training.text.lexicon is not None and destination.path:  # its sources are known only once they are read
        _check_folder(destination.path, destination.force)
    model = training.model()
    model.card = write_card(model, recipe, training.text)
    return model


def _check_folder(output: Path, force: bool) -> bool:
    """Refuse a place where something would be lost, and tell whether the model joins other files there."""
    from hybridtag.model import check_target

    for path in (None, output, *(output.iterdir() if output.is_dir() else ())):
        if not force or path in (None, output) or _is_model_file(path):
            refuse_if_read(path)
    try:
        check_target(output)
    except OutputError as error:
        if not output.is_dir() or not os.access(output, os.W_OK):
            raise
        if not force:
            raise OutputError(f"{error}, or give --force to write the model into this one") from error
        return True
    return False


def _is_model_file(path: Path | None) -> bool:
    from hybridtag.model import CARD, LEXICON, MANIFEST

    return path is not None and (path.name in (CARD, LEXICON, MANIFEST) or path.suffix == ".bin")


def _save_among_other_files(model: "Model", folder: Path) -> None:
    with write_errors(folder), tempfile.TemporaryDirectory(dir=folder, prefix=".") as aside:
        model.save(new := Path(aside, "model"))
        for file in list(new.iterdir()):
            file.replace(folder / file.name)
