"""`hf:` models, from a mock hub into a mock Ollama."""

import shutil

import gguf
import numpy as np
import onnxruntime
import pytest

from handrail.core.errors import ModelError
from handrail.core.events import Notice, Progress
from handrail.core.folders import cache_folder
from handrail.core.settings import Settings
from handrail.models import embedding_files, gguf_files
from handrail.models.connect import connect
from support import tiny_models
from support.model_servers import CHATML


@pytest.fixture(autouse=True)
def blobs(ollama):
    """Teaches the mock to import, and gives what was uploaded."""
    uploaded = {}

    def blob(exchange):
        digest = exchange.path.rpartition("/")[2]
        if exchange.command == "POST":
            uploaded[digest] = exchange.body
        exchange.reply(b"", 200 if digest in uploaded else 404)

    def create(exchange):
        config = uploaded.get(exchange.body.get("files", {}).get("config.json"))
        if config and config["architectures"] != ["GemmaForCausalLM"]:
            return exchange.send({"error": f"unsupported architecture {config['architectures']}"})
        ollama.models[exchange.body["model"]] = {}
        return exchange.send({"status": "success"})

    ollama.routes["/api/blobs/*"] = blob
    ollama.routes["/api/create"] = create
    ollama.routes["/api/delete"] = lambda exchange: exchange.reply(
        ollama.models.pop(exchange.body["model"], {})
    )
    return uploaded


def use(ollama, name="hf:owner/chat"):
    events = []
    assert connect(Settings(base_url=ollama.url, model=name), events.append).name == name
    return events


def test_a_model_is_imported_once_with_progress_and_nothing_left_over(hub, ollama, blobs):
    events = use(ollama)
    size = len(hub.files["model.safetensors"])
    assert Progress("Downloading hf:owner/chat", size, size, "bytes") in events
    assert Progress("Importing hf:owner/chat", 3, 3, "steps") in events
    _trial, full, small = ollama.bodies("/api/create")
    assert set(full["files"]) == {
        "config.json",
        "tokenizer_config.json",
        "tokenizer.model",
        "model.safetensors",
    }
    assert blobs[full["files"]["model.safetensors"]] == hub.files["model.safetensors"]
    assert "<|im_start|>assistant" in full["template"]
    assert (full["parameters"], small["quantize"]) == ({"stop": ["<|im_end|>"]}, "q8_0")
    assert set(ollama.models) == {"scripted:latest", "hf/chat:owner"}
    assert list((cache_folder() / "downloads").iterdir()) == []

    hub.received.clear()
    assert use(ollama) == hub.received == []


@pytest.mark.parametrize("weights", ["model.safetensors", "c-Q4_K_M.gguf"])
def test_an_interrupted_download_carries_on_where_it_stopped(hub, ollama, blobs, packed, weights):
    if weights.endswith(".gguf"):
        packed(weights)
    hub.drop_after = 300_000
    with pytest.raises(ModelError, match="carries on where it stopped"):
        use(ollama)
    hub.drop_after = None
    hub.received.clear()
    use(ollama)
    assert [one.headers["range"] for one in hub.received if "range" in one.headers] == ["bytes=300000-"]
    assert hub.files[weights] in blobs.values()


def test_a_damaged_download_is_thrown_away(hub, ollama):
    hub.damaged = True
    with pytest.raises(ModelError, match="arrived damaged"):
        use(ollama)
    hub.damaged = False
    use(ollama)


def test_a_failed_conversion_leaves_no_model_and_keeps_the_download(hub, ollama):
    usual = ollama.routes["/api/create"]
    failure = {"error": "out of memory"}
    ollama.routes["/api/create"] = lambda e: e.send(failure) if "quantize" in e.body else usual(e)
    with pytest.raises(ModelError, match=r"Cannot import owner/chat: .*out of memory"):
        use(ollama)
    assert set(ollama.models) == {"scripted:latest"}
    assert list(cache_folder().rglob("model.safetensors"))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"tokenizer_config.json": b"{}"}, "not a chat model"),
        ({"tokenizer_config.json": b"[]"}, "no readable tokenizer_config.json"),
        ({"chat_template.jinja": b"{{ messages[-1].content }}"}, "drops or repeats messages"),
        ({"config.json": b'{"architectures": ["OddForCausalLM"]}'}, "convert this OddForCausalLM.*GGUF"),
        ({"config.json": b'{"quantization_config": {"quant_method": "awq"}}'}, "packed for another program"),
        ({"config.json": b"{}"}, "names no architecture"),
        ({"config.json": b"{"}, "no readable config.json"),
        (tiny_models.repository(rope_scaling={"rope_type": "yarn"}), "convert this SmolLM3ForCausalLM"),
    ],
)
def test_a_model_that_cannot_be_imported_is_refused_before_its_weights_are_fetched(
    hub, ollama, change, reason
):
    hub.files |= change
    with pytest.raises(ModelError, match=reason):
        use(ollama)
    assert not list(cache_folder().rglob("*.safetensors*"))
    assert set(ollama.models) == {"scripted:latest"}


def test_a_missing_repository_or_format_is_named(hub, ollama):
    with pytest.raises(ModelError, match="no model owner/other"):
        use(ollama, "hf:owner/other")
    del hub.files["model.safetensors"]
    with pytest.raises(ModelError, match="no safetensors or GGUF weights"):
        use(ollama)


def test_a_full_disk_is_found_before_the_download(hub, ollama, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(ModelError, match="Free some space"):
        use(ollama)


def test_shards_are_found_under_either_naming(hub, ollama):
    hub.files["model.safetensors-00001-of-00001.safetensors"] = hub.files.pop("model.safetensors")
    use(ollama)
    assert "model.safetensors-00001-of-00001.safetensors" in ollama.bodies("/api/create")[1]["files"]


@pytest.fixture
def converted(hub, ollama, blobs, tmp_path):
    def convert(*arguments, **options):
        hub.files = tiny_models.repository(*arguments, **options)
        use(ollama)
        full, final = ollama.bodies("/api/create")
        assert final["quantize"] == "q8_0"
        (tmp_path / "made").write_bytes(blobs[full["files"]["converted.gguf"]])
        return gguf.GGUFReader(tmp_path / "made")

    return convert


@pytest.mark.parametrize(
    ("architecture", "dtype", "second_row"),
    [("SmolLM3", "BF16", 16), ("Llama", "F16", 16), ("Llama", "F32", 16), ("Qwen3", "BF16", 1)],
)
def test_weights_are_converted_exactly_and_in_llama_cpps_order(converted, architecture, dtype, second_row):
    file = converted(f"{architecture}ForCausalLM", dtype=dtype)
    given = tiny_models.weights(architecture)
    made = {tensor.name: gguf.dequantize(tensor.data, tensor.tensor_type) for tensor in file.tensors}
    assert file.fields["general.architecture"].contents() == architecture.lower()
    assert len(made) == len(given)
    assert np.array_equal(made["blk.3.attn_v.weight"], given["model.layers.3.self_attn.v_proj.weight"])
    assert np.array_equal(made["output_norm.weight"], given["model.norm.weight"])
    for part in "qk":
        rows = given[f"model.layers.0.self_attn.{part}_proj.weight"][[0, second_row]]
        assert np.array_equal(made[f"blk.0.attn_{part}.weight"][:2], rows)


def test_the_converted_model_has_its_own_splitter_and_tokens(converted):
    facts = {name.removeprefix("tokenizer.ggml."): one.contents() for name, one in converted().fields.items()}
    assert (facts["pre"], facts["merges"], facts["add_bos_token"]) == ("smollm", ["i n"], False)
    assert facts["tokens"][facts["eos_token_id"]] == "<|im_end|>"
    kinds = dict(zip(facts["tokens"], facts["token_type"], strict=True))
    assert len(kinds) == tiny_models.VOCABULARY
    assert (kinds["<|im_end|>"], kinds["<think>"]) == (gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED)


@pytest.mark.parametrize(
    "shard",
    [b"\0" * 9, tiny_models.safetensors({"model.odd.weight": np.zeros(32, "f4")})],
    ids=["junk", "odd"],
)
def test_weights_that_are_not_what_the_config_says_are_refused(hub, ollama, shard):
    hub.files = tiny_models.repository() | {"model-00002-of-00002.safetensors": shard}
    with pytest.raises(ModelError, match="weights cannot be converted"):
        use(ollama)


@pytest.fixture
def packed(hub, tmp_path, monkeypatch):
    """Fills the hub with GGUF files of a megabyte each."""
    monkeypatch.setattr(gguf_files, "HEADER_BYTES", 10_000)

    def fill(*names, template=CHATML):
        hub.files = {}
        for name in names:
            writer = gguf.GGUFWriter(tmp_path / "file", "llama")
            writer.add_name(name)
            writer.add_token_list(["a", "</s>"])
            writer.add_eos_token_id(1)
            writer.add_chat_template(template)
            writer.add_tensor("token_embd.weight", np.ones((1000, 256), "f4"))
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
            writer.close()
            hub.files[name] = (tmp_path / "file").read_bytes()

    return fill


LEVELS = ("c-Q4_K_M.gguf", "c.q8_0.gguf", "c-UD-Q8_0.gguf", "c-BF16.gguf", "c-F16.gguf", "mmproj-F16.gguf")


@pytest.mark.parametrize(
    ("names", "level", "taken"),
    [
        (LEVELS, "", "c-Q4_K_M.gguf"),
        (LEVELS, ":Q8_0", "c.q8_0.gguf"),
        (LEVELS, ":UD-Q8_0", "c-UD-Q8_0.gguf"),
        (LEVELS, ":f16", "c-F16.gguf"),
        (["model.gguf"], "", "model.gguf"),
    ],
)
def test_a_gguf_file_is_chosen_and_used_as_it_is(hub, ollama, blobs, packed, names, level, taken):
    packed(*names)
    events = use(ollama, f"hf:owner/chat{level}")
    size = len(hub.files[taken])
    assert Progress(f"Downloading hf:owner/chat{level}", size, size, "bytes") in events
    assert list(blobs.values()) == [hub.files[taken]]
    stage, final = ollama.bodies("/api/create")
    assert "quantize" not in final
    assert stage["parameters"] == {"stop": ["</s>", "<|im_end|>"]}
    hub.received.clear()
    assert use(ollama, f"hf:owner/chat{level}") == hub.received == []


@pytest.mark.parametrize(
    ("names", "level", "reason"),
    [
        (["c-Q2_K.gguf", "c-IQ3_XXS.gguf"], "", "no Q4_K_M file. It has IQ3_XXS, Q2_K"),
        (["c-Q2_K.gguf"], ":Q5_0", "no Q5_0 file. It has Q2_K"),
        (["c-Q2_K.gguf", "Q8_0/c-Q8_0-00001-of-00002.gguf"], ":Q8_0", "split over several.*It has Q2_K"),
        (["model.safetensors"], ":Q8_0", "Leave out :Q8_0"),
    ],
)
def test_a_missing_quantization_is_refused_with_those_there_are(ollama, packed, names, level, reason):
    packed(*names)
    with pytest.raises(ModelError, match=reason):
        use(ollama, f"hf:owner/chat{level}")


@pytest.mark.parametrize(("damage", "reason"), [(b"", "not a chat model"), (b"junk", "no readable header")])
def test_a_gguf_file_that_cannot_chat_is_refused_on_its_header(hub, ollama, packed, damage, reason):
    packed("c.gguf", template="")
    hub.files["c.gguf"] = damage + hub.files["c.gguf"]
    with pytest.raises(ModelError, match=reason):
        use(ollama)
    assert next(cache_folder().rglob("c.gguf*")).stat().st_size < len(hub.files["c.gguf"]) / 2


def test_the_embedding_model_comes_with_a_chat_model(hub, ollama, monkeypatch):
    monkeypatch.setattr(embedding_files, "_REPOSITORY", "owner/chat")
    monkeypatch.setattr(embedding_files, "_REVISION", "abc")
    monkeypatch.setattr(embedding_files, "_FILES", ("tokenizer.json", "encoder.json", "encoder.weights"))
    hub.files |= dict(zip(embedding_files._FILES, [b"{}", *tiny_models.encoder()], strict=True))
    use(ollama)
    assert embedding_files.is_installed()
    assert not (embedding_files.folder() / "encoder.weights").exists()
    session = onnxruntime.InferenceSession(embedding_files.graph_file())
    near, far = ([[1, *[2] * 200, last]] for last in (3, 4))
    vectors = [session.run(None, {"ids": np.array(ids)})[0] for ids in (near, far)]
    assert vectors[0].shape == (1, 128) and not np.allclose(*vectors, atol=1e-6)


def test_the_chat_model_is_usable_without_the_embedding_model(hub, ollama):
    notice = use(ollama)[-1]
    assert isinstance(notice, Notice)
    assert "handrail models pull embedding" in notice.text
    assert not embedding_files.is_installed()
