"""`handrail skills add`, `update` and `remove`. What is asked goes to stderr, and what was done to stdout."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..core.errors import HandrailError, UsageError
from .options import json_option, yes_option

if TYPE_CHECKING:
    from ..skills.installed import Pin
    from ..skills.offers import Offer
    from ..skills.repository import Snapshot


@click.command()
@click.argument("url")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--ref", metavar="REF", help="A branch, tag or whole commit id. Default: the default branch.")
@yes_option
@json_option
def add(url: str, names: tuple[str, ...], ref: str | None, yes: bool, as_json: bool) -> None:
    """Install skills from a git repository, pinned to one commit. Default: all that it offers."""
    from ..skills.installed import install, is_taken
    from ..skills.offers import find_offers, preview
    from ..skills.repository import fetch
    from ..tools.outside.skill_folders import user_skills_folder
    from .output import print_note
    from .questions import confirm

    with fetch(url, ref) as snapshot:
        offers = find_offers(snapshot)
        print_note(f"{snapshot.url} at {snapshot.commit[:7]} offers: {', '.join(offers)}", "bold")
        taken = "You have a skill of that name. See `handrail skills update` and `remove`."
        wanted = [replace(one, refusal=taken) if is_taken(one.name) else one for one in _named(offers, names)]
        for offer in wanted:
            print_note("\n".join(["", *preview(offer)]), "")
        usable = [offer for offer in wanted if not offer.refusal]
        if not usable or (names and usable != wanted):
            raise HandrailError("Nothing was installed.")
        print_note("\nInstalling runs nothing. A skill's commands follow your --commands policy.")
        question = f"Install all {len(usable)}? (Name a skill after the address to take only that.)"
        if not confirm(f"Install {usable[0].name}?" if len(usable) == 1 else question, yes):
            raise HandrailError("Nothing was installed.")
        for offer in usable:
            install(snapshot, offer, user_skills_folder() / offer.name)
    _report([(offer.name, "installed", snapshot.commit) for offer in usable], as_json)


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@yes_option
@json_option
def update(names: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Move installed skills to their repository's latest commit. Default: all of them."""
    from contextlib import ExitStack
    from functools import cache

    from ..skills.installed import installed_folders, read_pin, require_installed
    from ..skills.repository import fetch
    from .output import print_note

    folders = [require_installed(name) for name in names] or sorted(installed_folders().values())
    pins = {folder: pin for folder in folders if (pin := read_pin(folder))}
    if unpinned := [folder.name for folder in folders if names and folder not in pins]:
        raise UsageError(f"{unpinned[0]} was not installed from a repository, so there is nothing to update.")
    done: list[tuple[str, str, str | None]] = []
    with ExitStack() as snapshots:

        @cache
        def latest(url: str, ref: str | None) -> "Snapshot":
            return snapshots.enter_context(fetch(url, ref))

        for folder, pin in pins.items():
            try:
                done.append((folder.name, *_update(folder, pin, latest(pin.url, pin.ref), yes)))
            except HandrailError as error:
                print_note(f"{folder.name}: {error}", "yellow")
                done.append((folder.name, "not updated", pin.commit))
    if not pins:
        print_note("No skill was installed from a repository.")
    _report(done, as_json)
    raise click.exceptions.Exit(int(any(status == "not updated" for _, status, _ in done)))


@click.command()
@click.argument("name")
@yes_option
@json_option
def remove(name: str, yes: bool, as_json: bool) -> None:
    """Delete a skill from your own skills folder."""
    from ..skills.installed import require_installed, uninstall
    from .questions import confirm

    folder = require_installed(name)
    if not confirm(f"Delete {folder}?", yes):
        raise HandrailError("Nothing was removed.")
    uninstall(folder)
    _report([(folder.name, "removed", None)], as_json)


def _named(offers: dict[str, "Offer"], names: tuple[str, ...]) -> list["Offer"]:
    from ..tools.outside.skill_folders import skill_name

    known = {skill_name(offer.path.name): offer for offer in offers.values()} | offers
    if unknown := [name for name in names if skill_name(name) not in known]:
        raise UsageError(f"The repository has no skill named {unknown[0]}. Choose one of those above.")
    chosen = {known[skill_name(name)].name for name in names}
    return [offer for offer in offers.values() if offer.name in chosen or not names]


def _update(folder: Path, pin: "Pin", snapshot: "Snapshot", yes: bool) -> tuple[str, str]:
    """What became of the skill, and its commit now."""
    from ..skills.installed import changes, install, is_edited
    from ..skills.offers import find_offers, preview
    from .output import print_note
    from .questions import confirm

    if snapshot.commit == pin.commit:
        return "up to date", pin.commit
    offer = find_offers(snapshot).get(folder.name)
    if offer is None or offer.refusal:
        why = f"The new version cannot be installed. {offer.refusal}" if offer else "It is no longer offered."
        raise HandrailError(why)
    if not (changed := changes(pin, offer)):
        return "up to date", pin.commit
    if is_edited(folder, pin):
        raise HandrailError(f"You have edited {folder}. Save your changes, then remove it and add it again.")
    print_note("\n".join([*preview(offer), f"  Changed: {', '.join(changed)}"]), "")
    if not confirm(f"Update {folder.name} from {pin.commit[:7]} to {snapshot.commit[:7]}?", yes):
        return "kept", pin.commit
    install(snapshot, offer, folder)
    return "updated", snapshot.commit


def _report(done: list[tuple[str, str, str | None]], as_json: bool) -> None:
    from .output import print_json, print_text

    if as_json:
        print_json([{"name": name, "status": status, "commit": commit} for name, status, commit in done])
        return
    for name, status, commit in done:
        print_text(f"{name}: {status}, at commit {commit[:7]}" if commit else f"{name}: {status}")
