"""`python -m evals.detection`"""

import tempfile
from pathlib import Path

import click

from handrail.nodes.detect_skill import NONE

from ..answers.reuse import ReusingModel
from ..options import base_url_option, connect_model, model_option, plain_errors, results_option
from ..tables import share, table
from .measure import detect, install_skills, read_requests


@click.command()
@model_option
@base_url_option
@click.option("--set", "name", type=click.Choice(["test", "tuning"]), default="test", show_default=True)
@results_option
@plain_errors()
def main(model: str | None, base_url: str | None, name: str, results: Path) -> None:
    """Detect the skill for each labelled request, with a hundred skills installed.

    The model's replies are kept, so a run that was interrupted goes on from where it was.
    """
    client = ReusingModel(connect_model(model, base_url, seed=0), results / "detection")
    with tempfile.TemporaryDirectory() as place:
        catalog = install_skills(Path(place))
    detections = [
        detect(catalog, lambda asked: client.complete(asked, lambda _text: None), request, wanted)
        for request, wanted in read_requests(name)
    ]
    needing = [one for one in detections if one.wanted != NONE]
    others = [one for one in detections if one.wanted == NONE]
    figures = [
        ("Right", share(one.right for one in detections)),
        ("Right where a skill is needed", share(one.right for one in needing)),
        ("Right where none is needed", share(one.right for one in others)),
        ("Model calls where none is needed", share(bool(one.offered) for one in others)),
        ("Most prompt tokens added to a turn", max(one.prompt_tokens for one in detections)),
    ]
    click.echo(table([f"{client.name}, {name} set", ""], figures))
    wrong = [
        (one.request.partition("\n")[0], one.wanted, one.detected, ", ".join(one.offered))
        for one in detections
        if not one.right
    ]
    click.echo("\n" + table(["Request", "Wanted", "Detected", "Offered"], wrong))


main()
