from importlib import metadata
from pathlib import Path

import click

from hybridtag.core.resources import MODELS
from hybridtag.languages import FAMILY

_LIBRARIES = ("numpy", "numba", "marisa-trie", "python-crfsuite", "lxml", "pynini", "torch")


@click.command()
@click.option("-l", "--lang", type=click.Choice(list(FAMILY)), help="Only this language's model.")
@click.option("-m", "--model", type=click.Path(path_type=Path), help="A trained model instead.")
def command(lang: str | None, model: Path | None) -> None:
    """Show versions, and each model's training data, licences and scores. The models' checksums are verified."""
    from hybridtag.model import Model, read_manifest

    click.echo(f"hybridtag {metadata.version('hybridtag')}")
    click.echo(", ".join(f"{name} {_version(name)}" for name in _LIBRARIES))
    families = [FAMILY[lang]] if lang else dict.fromkeys(FAMILY.values())
    for folder in [model] if model else [MODELS / family for family in families]:
        card = Model.load(folder, network=True).card
        size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        click.echo(f"\n{folder}: format {read_manifest(folder)['format']}, {size:.1f} MB\n")
        click.echo(card, nl=False)


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "(not installed)"
