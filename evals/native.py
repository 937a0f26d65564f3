"""A LangChain chat model with native tool calling, for the peers."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import langsmith
from langchain_core.language_models import BaseChatModel
from langchain_ollama import ChatOllama
from pydantic import SecretStr

from handrail.core.errors import ModelError
from handrail.models.catalog import ollama_tag
from handrail.models.client import StreamingModel
from handrail.models.server import SLOW_WORK_SECONDS, Server

COPY_TAG = "handrail-evals-peer"


@contextmanager
def tool_calling_model(
    model: StreamingModel, *, temperature: float, seed: int, max_tokens: int
) -> Generator[BaseChatModel]:
    """The same weights and window as `model`."""
    server = model.server
    headers = {"Authorization": server.authorization} if server.authorization else {}
    # A tracing variable in the user's shell would upload every prompt.
    langsmith.configure(enabled=False)
    if server.kind == "openai":
        import httpx2
        from langchain_openai import ChatOpenAI

        yield ChatOpenAI(
            model=model.name,
            base_url=server.url,
            api_key=SecretStr("unused"),
            default_headers=headers,
            temperature=temperature,
            seed=seed,
            extra_body={"max_tokens": max_tokens},
            streaming=True,
            stream_usage=True,
            use_responses_api=False,
            timeout=SLOW_WORK_SECONDS,
            http_client=httpx2.Client(trust_env=False),
        )
        return
    with _tag_with_tools(server, ollama_tag(model.name)) as tag:
        yield ChatOllama(
            model=tag,
            base_url=server.url,
            reasoning=False,
            temperature=temperature,
            seed=seed,
            num_ctx=model.window,
            num_predict=max_tokens,
            repeat_penalty=1.0,  # As for Handrail's own short replies.
            client_kwargs={"trust_env": False, "headers": headers, "timeout": SLOW_WORK_SECONDS},
        )


@contextmanager
def _tag_with_tools(server: Server, tag: str) -> Generator[str]:
    """A model whose template has no tools gets a copy with one that has, for the length of the run."""
    shown: dict[str, Any] = server.ask("/api/show", {"model": tag})
    if "tools" in shown.get("capabilities", []):
        yield tag
        return
    if "<|im_start|>" not in shown.get("template", ""):
        raise ModelError(f"{tag} has no native tool calling. Leave that peer out with --systems.")
    copy = f"{COPY_TAG}:{tag.replace(':', '-').replace('/', '-')}"
    template = Path(__file__).with_name("chatml-tools.gotmpl").read_text(encoding="utf-8")
    server.ask("/api/create", {"model": copy, "from": tag, "template": template, "stream": False})
    try:
        yield copy
    finally:
        with server.explaining(), server.client() as client:
            client.request("DELETE", "/api/delete", json={"model": copy})
