"""Real git repositories for tests."""

import os
import subprocess

_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in {
        "NAME": "Tester",
        "EMAIL": "tester@example.com",
        "DATE": "2024-03-05T12:00:00Z",
    }.items()
}


def git(root, *arguments):
    command = [
        "git",
        "-c",
        "protocol.file.allow=always",
        "-c",
        "init.defaultBranch=main",
        *map(str, arguments),
    ]
    done = subprocess.run(command, cwd=root, env={**os.environ, **_IDENTITY}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def commit(root, files=None, message="Start"):
    """Write the files and commit everything, ignored files too. The first commit makes the repository."""
    root.mkdir(exist_ok=True)
    write(root, files or {})
    if not (root / ".git").exists():
        git(root, "init", "-q")
    git(root, "add", "--all", "--force")
    git(root, "commit", "-q", "--allow-empty", "-m", message)
    return root
