"""What real tools printed for small broken projects, by `tool-case`."""

import tomllib
from pathlib import Path

REAL_OUTPUTS = {
    f"{file.stem}-{name}": case
    for file in sorted(Path(__file__).parents[1].glob("fixtures/traces/*.toml"))
    for name, case in tomllib.loads(file.read_text("utf-8")).items()
}
