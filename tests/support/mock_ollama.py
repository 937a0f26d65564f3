"""Model servers on loopback that speak for a `ScriptedModel`, or misbehave as a test tells them to."""

import json
import math
import re
import select
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from handrail.core.text import estimate_tokens
from support.scripted import ScriptedModel, prompt_text


@dataclass
class Received:
    path: str
    headers: dict
    body: object


class Exchange(BaseHTTPRequestHandler):
    """One request. A route gets this, with `body` parsed, and answers through `reply` or `send`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    streaming = False

    def do_GET(self):
        self.close_connection = True
        mock = self.server.mock
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ValueError):
            self.body = json.loads(self.body)
        headers = {name.lower(): value for name, value in self.headers.items()}
        mock.received.append(Received(self.path, headers, self.body))
        route = mock.routes.get(self.path) or mock.routes.get(self.path.rpartition("/")[0] + "/*")
        try:
            (route or mock.unknown)(self)
            if self.streaming:
                self.wfile.write(b"0\r\n\r\n")
        except ConnectionError:
            mock.dropped.set()

    do_POST = do_HEAD = do_DELETE = do_CONNECT = do_GET

    def reply(self, value, status=200, **headers):
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Length": len(data), "Connection": "close", **headers}.items():
            self.send_header(name, str(text))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def send(self, value):
        """One more part of a streamed reply: bytes as they are, anything else as a line of JSON."""
        if not self.streaming:
            self.streaming = True
            self.send_response(200)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
        data = value if isinstance(value, bytes) else json.dumps(value).encode() + b"\n"
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def pause(self, seconds=120):
        """Stay silent. The route ends here if the client hangs up."""
        if select.select([self.connection], [], [], seconds)[0]:
            self.drop()

    def drop(self):
        raise ConnectionAbortedError

    def log_message(self, *_):
        pass


class MockServer:
    """`routes` maps a path, or `/folder/*`, to a function of the `Exchange`."""

    def __init__(self, routes=None, port=0):
        self.routes = routes or {}
        self.received = []
        self.dropped = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", port), Exchange)
        self._http.mock = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def unknown(self, exchange):
        exchange.reply(b"404 page not found", 404)

    def bodies(self, path):
        return [request.body for request in self.received if request.path == path]


class _MockModelServer(MockServer):
    """A scripted reply that is an exception becomes status 500. A prompt over the window is refused."""

    def __init__(self, model, port):
        super().__init__(port=port)
        self.model = model or ScriptedModel(draft="Hello.")

    def answer(self, exchange, schema, temperature, max_tokens, window):
        request = {
            "purpose": schema["title"] if schema else "draft",
            "messages": [
                {"role": m["role"], "content": m.get("content", "")} for m in exchange.body["messages"]
            ],
            "schema": schema,
            "temperature": temperature,
            "max_tokens": max_tokens,
        }
        if exchange.body.get("logprobs"):
            # Nothing on the wire says what a yes or no is for, so all of them are scripted as `review`.
            request |= {"odds": True, "purpose": request["purpose"] if schema else "review"}
        if estimate_tokens(prompt_text(request)) > window:
            return exchange.reply(self.too_long, 400)
        try:
            reply = self.model.complete(request, lambda _: None)
        except Exception as error:
            return exchange.reply({"error": str(error)}, 500)
        odds = reply.get("odds")
        for piece in re.findall(r"\s*\S+|\s+", reply["text"]):
            exchange.send(self.piece(piece, odds=odds))
            odds = None
        reason = "stop" if reply["complete"] else "length"
        return exchange.send(self.last(reason, reply["prompt_tokens"], reply["output_tokens"]))


class MockOllama(_MockModelServer):
    """`with MockOllama(ScriptedModel(draft="Hi")) as server:` serves `scripted` at `server.url`.

    `models` maps each installed tag to its fields in `/api/tags`. `registry` holds the tags to pull.
    """

    chat_path = "/api/chat"

    def __init__(self, model=None, models=None, registry=(), port=0):
        super().__init__(model, port)
        self.models = {"scripted:latest": {}} if models is None else models
        self.registry = registry
        self.too_long = {"error": "the input length exceeds the context length"}
        self.routes = {
            "/api/version": lambda exchange: exchange.reply({"version": "0.24.0"}),
            "/api/generate": lambda exchange: exchange.reply({"done": True, "done_reason": "load"}),
            "/api/tags": self._tags,
            "/api/show": self._show,
            "/api/pull": self._pull,
            "/api/chat": self._chat,
        }

    def piece(self, text, thinking=None, odds=None):
        message = {"role": "assistant", "content": text, "thinking": thinking}
        return {"message": message, "done": False, "logprobs": _logprobs(text, odds)}

    def last(self, reason="stop", prompt_tokens=1, output_tokens=2):
        counts = {"prompt_eval_count": prompt_tokens, "eval_count": output_tokens}
        return {**self.piece(""), "done": True, "done_reason": reason, **counts}

    def _tags(self, exchange):
        exchange.reply(
            {"models": [{"name": tag, "size": 10**8, **more} for tag, more in self.models.items()]}
        )

    def _show(self, exchange):
        fields = self.models.get(exchange.body["model"], {})
        facts = {"general.architecture": "llama", "llama.context_length": self.model.window}
        exchange.reply({"capabilities": fields.get("capabilities", ["completion"]), "model_info": facts})

    def _pull(self, exchange):
        name = exchange.body["model"]
        exchange.send({"status": "pulling manifest"})
        if name not in self.registry:
            return exchange.send({"error": "pull model manifest: file does not exist"})
        for done in (0, 500, 1000, 1000):
            exchange.send(
                {"status": "pulling 1a2b", "digest": "sha256:1a2b", "total": 1000, "completed": done}
            )
        self.models[name if ":" in name else f"{name}:latest"] = {}
        return exchange.send({"status": "success"})

    def _chat(self, exchange):
        body, options = exchange.body, exchange.body["options"]
        window = min(options["num_ctx"], self.model.window)
        self.answer(exchange, body.get("format"), options["temperature"], options["num_predict"], window)


class MockOpenAI(_MockModelServer):
    """The same behind an OpenAI-compatible API, with the endpoints of llama.cpp's server."""

    chat_path = "/v1/chat/completions"

    def __init__(self, model=None, port=0):
        super().__init__(model, port)
        self.too_long = {"error": {"message": "request (5000 tokens) exceeds the available context size"}}
        self.routes = {
            "/v1/models": lambda exchange: exchange.reply({"data": [{"id": "scripted"}]}),
            "/api/tags": lambda exchange: exchange.reply({"models": [{"name": "scripted"}]}),
            "/props": lambda exchange: exchange.reply(
                {"default_generation_settings": {"n_ctx": self.model.window}}
            ),
            self.chat_path: self._chat,
        }

    def piece(self, text, thinking=None, odds=None):
        delta = {"role": "assistant", "content": text, "reasoning_content": thinking}
        logprobs = odds and {"content": _logprobs(text, odds)}
        return _event(
            {"choices": [{"index": 0, "delta": delta, "finish_reason": None, "logprobs": logprobs}]}
        )

    def last(self, reason="stop", prompt_tokens=1, output_tokens=2, **more):
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": output_tokens, **more}
        ending = _event({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
        return ending + _event({"choices": [], "usage": usage}) + b"data: [DONE]\n\n"

    def _chat(self, exchange):
        body = exchange.body
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        self.answer(exchange, schema, body["temperature"], body["max_tokens"], self.model.window)


def _logprobs(text, odds):
    rivals = [{"token": token, "logprob": math.log(chance)} for token, chance in (odds or {}).items()]
    return [{"token": text, "logprob": 0, "top_logprobs": rivals}] if rivals else None


def _event(value):
    return f"data: {json.dumps(value)}\n\n".encode()
