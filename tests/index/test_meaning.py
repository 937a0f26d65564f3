import re

import numpy as np
import pytest

from handrail.index import by_meaning, embedding, ranking
from handrail.models import embedding_files
from handrail.tools.search_project import search_project
from support.file_tools import context_for

FILES = {
    "money.py": "def levy(price):\n    return price * 1.2\n\n\ndef rebate(price):\n    return price * 0.9\n",
    "parts.py": "".join(f"def part_{number}():\n    return {number}\n\n\n" for number in range(100)),
}
TOPICS = [{"levy", "tax"}, {"rebate", "discount"}]


@pytest.fixture
def embedded(monkeypatch):
    """A stand-in model that knows two topics. Gives the texts that it was asked for."""
    texts = []

    def embed(batch):
        texts.extend(batch)
        topics = [
            next((at for at, topic in enumerate(TOPICS) if topic & set(re.findall(r"\w+", text.lower()))), 2)
            for text in batch
        ]
        # As with the real one, even unrelated texts are fairly close.
        axes = np.eye(embedding.DIMENSIONS, dtype=np.float32)
        return 0.8**0.5 * axes[-1] + 0.2**0.5 * axes[topics]

    monkeypatch.setattr(embedding, "embed", embed)
    return texts


def test_meaning_finds_what_shares_no_word(project, embedded):
    result = search_project(context_for(project(FILES)), "the discount")
    assert result["evidence"][0]["label"] == "rebate"
    assert result["search"] == {"absent": ["discount"], "complete": True, "unsearched": []}


def test_a_folder_of_prose_is_compared_too(project, embedded):
    root = project({**FILES, "docs/a.md": "# Part\ntext\n" * 40 + "# Rebate\nTen off.\n"})
    assert search_project(context_for(root), "the discount", "docs")["evidence"][0]["label"] == "Rebate"


def test_only_what_an_edit_changed_is_embedded_again(project, embedded):
    context = context_for(project(FILES))
    search_project(context, "the tax")
    embedded.clear()
    project({"money.py": "def rounding():\n    pass\n\n\n" + FILES["money.py"]})
    assert search_project(context, "the tax")["evidence"][0]["label"] == "levy"
    assert len(embedded) == 2 and "rounding" in embedded[1]


def test_a_large_project_embeds_only_what_the_words_found(project, embedded, monkeypatch):
    monkeypatch.setattr(by_meaning, "WHOLE_PROJECT", 50)
    assert (
        search_project(context_for(project(FILES)), "part price discount")["evidence"][0]["label"] == "rebate"
    )
    assert len(embedded) <= ranking.CANDIDATES + 1


def test_one_search_embeds_only_so_much_and_the_next_goes_on(project, embedded, monkeypatch):
    monkeypatch.setattr(by_meaning, "MOST_AT_ONCE", 60)
    context = context_for(project(FILES))
    search_project(context, "the part")
    assert len(embedded) == 1 + 60
    assert search_project(context, "the discount")["evidence"][0]["label"] == "rebate"
    assert len(embedded) == 2 + 102


def test_documentation_that_fits_as_well_as_the_code_follows_the_best_hit(project, embedded):
    guide = "# Prices\nThe rebate is ten off.\n\n# Parts\nThere are many.\n"
    context = context_for(project({**FILES, "docs/guide.md": guide}))
    first, second, *_ = search_project(context, "how large is the rebate")["evidence"]
    assert (first["label"], second["path"], second["label"]) == ("rebate", "docs/guide.md", "Prices")


@pytest.mark.parametrize("is_damaged", [False, True])
def test_without_the_model_search_goes_by_words_and_says_so(project, is_damaged):
    if is_damaged:
        embedding_files.folder().mkdir(parents=True)
        for file in (embedding_files.vocabulary_file(), embedding_files.graph_file()):
            file.write_text("cut off")
    result = search_project(context_for(project(FILES)), "levy")
    (sentence,) = result["search"]["unsearched"]
    assert "by words alone" in sentence and result["output"].endswith(sentence)
    assert result["search"]["complete"] and result["evidence"][0]["label"] == "levy"


@pytest.mark.integration
def test_the_real_model(project):
    embedding_files.download(lambda event: None)
    vectors = embedding.embed(["a discount", "a price reduction", "a TCP socket", "", "\ud800 word" * 9999])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1
    assert (
        search_project(context_for(project(FILES)), "Is there a discount?")["evidence"][0]["label"]
        == "rebate"
    )
