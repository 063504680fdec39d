"""What the experiments share: their options, a folder of finished runs, and Markdown tables."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from hybridtag.errors import HybridtagError
from hybridtag.model import Model
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.training.procedure import Training
from hybridtag.training.recipe import Recipe

RECIPES = Path(__file__).parents[1] / "recipes"
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)

log = logging.getLogger("experiments")


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    work = click.Path(file_okay=False, resolve_path=True, path_type=Path)
    share = click.FloatRange(0, 1, min_open=True)
    for option in (
        click.option("--size", type=share, default=1.0, help="The share of each training corpus to use. Default: 1."),
        click.option("--work", type=work, default="build/experiments", show_default=True, help="Keeps finished runs."),
        click.option("--data", type=FOLDER, required=True, help="The folder with corpora/ and raw/."),
    ):
        command = option(command)
    return command


@dataclass(frozen=True)
class Workshop:
    data: Path
    folder: Path

    def product(self, name: str, inputs: Any, make: Callable[[Path], None]) -> Path:
        """A file or a model, made unless these inputs made it before. `make` must write it whole or not at all."""
        digest = hashlib.sha256(repr((self.data, inputs)).encode()).hexdigest()[:8]
        stem, dot, suffix = name.partition(".")
        path = self.folder / f"{stem}-{digest}{dot}{suffix}"
        if not path.exists():
            start = time.process_time()
            make(path)
            log.info("Made %s in %.0f CPU seconds", path.name, time.process_time() - start)
        return path

    def pipeline(self, recipe: Recipe) -> Pipeline:
        """The recipe's model, ready to tag."""
        model = Model.load(self.product(recipe.name, recipe, lambda to: Training(recipe, self.data).model().save(to)))
        lang, variety = next(iter(model.varieties.items()))
        return Pipeline(model, [], Settings(lang, variety.dialect))


@contextmanager
def open_workshop(data: Path, folder: Path) -> Iterator[Workshop]:
    """Progress goes to standard error, and bad input ends the command with a message."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X", force=True)
    log.setLevel(logging.INFO)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield Workshop(data, folder)
    except (HybridtagError, OSError) as error:
        raise click.ClickException(str(error)) from error


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    click.echo(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        click.echo("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    click.echo()


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
