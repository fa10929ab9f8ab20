"""The commands of transfer learning."""

from typing import Any

import click

from sentimill import flows
from sentimill.flows.cli.options import flow_options, inputs, label_options, out_run, settings_options, threshold


@click.command()
@inputs
@out_run
@label_options
@click.option("--pretrain", metavar="LABELLED", help="A larger labelled corpus to learn from first.")
@click.option("--encoder", metavar="ID|FOLDER", help="A Hugging Face id, or a folder with an ONNX or doc2vec model.")
@click.option("--teach", type=int, metavar="N", help="Encode only N posts, and teach the fast model from them.")
@threshold
@flow_options
def transfer(**arguments: Any) -> None:
    """Label posts from 10 to 1,000 labels: slower, and more accurate.

    It needs the extra sentimill[transfer].
    """
    click.echo(flows.transfer(**arguments).summary())


@click.command()
@inputs
@click.option("--out", required=True, metavar="DIR", help="The folder in which to save the encoder.")
@click.option("--threads", type=click.IntRange(min=1), default=1, help="More are faster; one is repeatable.")
@settings_options
def doc2vec(**arguments: Any) -> None:
    """Train an encoder for transfer on posts or a Wikipedia dump."""
    flows.doc2vec(**arguments)
    click.echo(f"Saved. Use it with: sentimill transfer --encoder {arguments['out']}")


COMMANDS = (transfer, doc2vec)
