"""What the evaluations' command lines share."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import click

from handrail.core.errors import HandrailError
from handrail.core.folders import cache_folder
from handrail.core.settings import load_settings
from handrail.models.client import StreamingModel
from handrail.models.connect import connect

from .downloads import DownloadError

model_option = click.option("--model", help="As for `handrail ask`.")
base_url_option = click.option("--base-url", help="As for `handrail ask`.")
minutes_option = click.option(
    "--minutes",
    type=click.FloatRange(min=0),
    default=math.inf,
    help="Start nothing new after this long. The same command goes on from there.",
)
results_option = click.option(
    "--results",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=lambda: cache_folder() / "evals" / "results",
    help="The folder that keeps the results. It is in Handrail's cache by default.",
)


def names_option(flag: str, names: Sequence[str]) -> Callable[[Any], Any]:
    """An option that takes some of the names, joined by commas. All of them by default."""

    def split(context: click.Context, option: click.Parameter, text: str) -> list[str]:
        return [click.Choice(names).convert(name.strip(), option, context) for name in text.split(",")]

    return click.option(flag, default=",".join(names), callback=split, help=f"Any of {', '.join(names)}.")


def connect_model(model: str | None, base_url: str | None, seed: int) -> StreamingModel:
    return cast(StreamingModel, connect(load_settings(model=model, base_url=base_url, seed=seed)))


@contextmanager
def plain_errors() -> Generator[None]:
    try:
        yield
    except (HandrailError, DownloadError) as error:
        raise click.ClickException(str(error)) from None
