import ast
import json
import tomllib

import pytest
import yaml

from evals.secrets.planting import SETS, planted_files
from handrail.core.masking import mask

PLANTED = [file for name in SETS for file in planted_files(name)]
PARSERS = {
    "py": ast.parse,
    "json": json.loads,
    "toml": tomllib.loads,
    **dict.fromkeys(("yml", "yaml"), lambda text: list(yaml.safe_load_all(text))),
}


@pytest.mark.parametrize("file", PLANTED, ids=lambda file: file.path)
def test_planted_secrets_are_hidden_and_their_file_keeps_its_lines_and_its_syntax(file):
    masked = mask(file.text, file.path)
    assert file.leaks(file.text) == file.secrets
    assert file.leaks(masked) == []
    assert masked.count("\n") == file.text.count("\n")
    assert mask(masked, file.path) == masked
    if parse := PARSERS.get(file.path.rpartition(".")[2]):
        parse(masked)
