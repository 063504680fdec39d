"""The options shared by the commands that read dictionaries."""

import click

from hybridtag.resources import FAMILY

lang_option = click.option(
    "-l", "--lang", type=click.Choice(list(FAMILY)), default="sr", show_default=True, help="The language."
)
encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="Of the files read that have no byte order mark."
)
