"""`handrail completion`: the script that makes a shell complete commands and options."""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    \b
      bash, in ~/.bashrc:    eval "$(handrail completion bash)"
      zsh, in ~/.zshrc:      eval "$(handrail completion zsh)"
      fish, in config.fish:  handrail completion fish | source
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "handrail", "_HANDRAIL_COMPLETE", f"{shell}_source")
