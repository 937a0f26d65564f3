"""`handrail models`: what is installed, downloads, and the managed server."""

from typing import Any

import click

from .options import json_option, setting_options


@click.group(invoke_without_command=True)
@json_option
@setting_options("base_url", "model")
@click.pass_context
def models(context: click.Context, **options: Any) -> None:
    """List or download models, and run the managed server."""
    if context.invoked_subcommand is None:
        context.invoke(list_models, **options)
    elif any(options.values()):
        raise click.UsageError(f"Put the options after `{context.invoked_subcommand}`.")


@models.command("list")
@json_option
@setting_options("base_url", "model")
def list_models(as_json: bool, **flags: Any) -> None:
    """List the installed models, and some that can be downloaded."""
    from dataclasses import asdict

    from rich.filesize import decimal

    from ..core.settings import load_settings
    from ..models import catalog, connect, inventory
    from .output import print_json, print_table, print_text
    from .progress import show_progress

    settings = load_settings(**flags)
    with show_progress() as emit:
        server = connect.existing_server(settings, emit)
        installed = inventory.installed(server) if server else []
        chosen = server and connect.default_model(server, installed, settings)
    can_pull = server is None or server.kind == "ollama"
    names = {model.name for model in installed}
    suggested = [offer for offer in catalog.SUGGESTIONS if can_pull and offer.name not in names]
    if as_json:
        listed = [
            {
                "name": one.name,
                "size": one.size,
                "default": one == chosen,
                "unsuitable": one.unsuitable or None,
            }
            for one in installed
        ]
        print_json(
            {"server": server and server.url, "models": listed, "suggested": [*map(asdict, suggested)]}
        )
        return

    print_text(server.description if server else "No server is running. Handrail starts one on first use.")
    print_text("")
    if installed:
        rows = [
            (one.name, decimal(one.size) if one.size else "", "default" if one == chosen else one.unsuitable)
            for one in installed
        ]
        print_table(("Installed", "Size", "Note"), rows)
    else:
        print_text("No model is installed.")
    if suggested:
        print_text("")
        rows = [(offer.name, offer.download, f"{offer.memory_gb} GB", offer.note) for offer in suggested]
        print_table(("Suggested", "Download", "Memory", "Note"), rows)
        print_text("\nTo download one: handrail models pull NAME")


@models.command()
@click.argument("name")
@json_option
@setting_options("base_url")
def pull(name: str, as_json: bool, **flags: Any) -> None:
    """Download an Ollama tag, hf:OWNER/REPO[:QUANT] or starter.

    The embedding model for search (99 MB) comes with it. For that alone, give `embedding`.
    """
    from ..core.settings import load_settings
    from ..models import connect, embedding_files, inventory, pulling
    from .output import print_json, print_text
    from .progress import show_progress

    settings = load_settings(**flags)
    if name == embedding_files.NAME:
        with show_progress() as emit:
            embedding_files.download(emit)
        if as_json:
            print_json({"name": name, "folder": str(embedding_files.folder())})
        else:
            print_text("The embedding model is ready. Search now finds code by meaning too.")
        return
    with show_progress() as emit:
        server = connect.existing_server(settings, emit) or connect.start_server(name, settings, emit)
        model = pulling.pull(server, name, emit)
    if as_json:
        file = inventory.details(server, model).file
        print_json(
            {"name": model.name, "tag": model.tag, "size": model.size, "file": file, "server": server.url}
        )
    else:
        print_text(f'{model.name} is ready. Try: handrail ask --model {model.name} "What is this project?"')


@models.command()
@click.option(
    "--idle",
    type=click.FloatRange(0.05, 525_600),
    metavar="MINUTES",
    help="End after this long with no Handrail command running. Default: 15.",
)
@click.option("--stop", is_flag=True, help="End the managed server now.")
@json_option
def serve(idle: float | None, stop: bool, as_json: bool) -> None:
    """Start the managed Ollama in the background, and print its address."""
    from ..models import managed
    from .output import print_json, print_note, print_text
    from .progress import show_progress

    if stop:
        stopped = managed.stop()
        if as_json:
            print_json({"stopped": stopped})
        else:
            print_text("Stopped the managed server." if stopped else "The managed server is not running.")
        return

    was_running = managed.running_url() is not None
    with show_progress() as emit:
        url = managed.start(emit, idle or managed.IDLE_MINUTES)
    if was_running and idle:
        print_note("It was already running, and keeps its idle time. Use --stop first to change that.")
    if as_json:
        print_json({"url": url, "models": str(managed.models_folder()), "log": str(managed.files().log)})
    else:
        print_text(url)
        print_note("It ends itself when idle. To end it now: handrail models serve --stop")
