"""A scripted chat model behind a real OpenAI-compatible endpoint on loopback."""

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from journeyman.settings import ChatModel


class Talk:
    """One request of a tool loop."""

    def __init__(self, request):
        messages = request["messages"]
        self.whole = json.dumps(request, ensure_ascii=False)
        self.system, self.asked = messages[0]["content"], json.loads(messages[1]["content"])
        self.tools = [each["function"]["name"] for each in request["tools"]]
        self.results = [each["content"] for each in messages if each["role"] == "tool"]
        self.step = sum(each["role"] == "assistant" for each in messages)


def use(tool, /, **arguments):
    """A step of a loop. Several are joined with +."""
    return [{"name": tool, "arguments": json.dumps(arguments)}]


def repeat(talk):
    """A last step that says all that its tools returned."""
    return " ".join(" ".join(json.loads(each).values()) if each[0] == "{" else each for each in talk.results)


class ScriptedModel(ThreadingHTTPServer):
    """`script` gets the prompt's data, and gives the reply: any JSON, a string as it is, or an HTTP status.

    `loop` gets each request that offers tools, as a `Talk`, and gives tool calls, a string or a status.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = lambda data: {}
        self.prompts = []
        self.loop = lambda talk: ""
        self.talks = []

    def follow(self, *steps):
        """Has each tool loop take these steps in turn. One that is a function is given the talk so far."""

        def loop(talk):
            step = steps[min(talk.step, len(steps) - 1)]
            return step(talk) if callable(step) else step

        self.loop = loop

    def settings(self, **changes):
        fields = {"url": f"http://127.0.0.1:{self.server_port}/v1", "name": "scripted", "local": True}
        return ChatModel(**fields | changes)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.connection = self.connection
        if "tools" in request:
            self.server.talks.append(talk := Talk(request))
            reply = self.server.loop(talk)
        else:
            self.server.prompts.append(data := json.loads(request["messages"][-1]["content"]))
            reply = self.server.script(data)
        message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
        if "tools" in request and isinstance(reply, list):
            calls = [{"id": secrets.token_hex(4), "type": "function", "function": each} for each in reply]
            message |= {"content": None, "tool_calls": calls}
        body = {"id": "1", "object": "chat.completion", "created": 1, "model": request["model"]}
        body["choices"] = [{"index": 0, "finish_reason": "stop", "message": message}]
        body["usage"] = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted():
    with ScriptedModel() as model:
        threading.Thread(target=model.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield model
        model.shutdown()
