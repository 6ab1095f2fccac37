"""A chat server on loopback that answers, or misbehaves, as a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def says(content, finish="stop", logprobs=None):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish}
    if logprobs:
        choice["logprobs"] = {"content": [{"token": "x", "logprob": p} for p in logprobs]}
    return sends(200, json.dumps({"choices": [choice]}))


def answers(value, **options):
    return says(json.dumps({"answer": value}), **options)


def fails(status, message="sorry", headers=()):
    return sends(status, json.dumps({"error": {"message": message}}), headers)


def sends(status, body, headers=(), length=None):
    def act(handler):
        handler.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": length or len(body.encode())}
        for name, value in (usual | dict(headers)).items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body.encode())

    return act


def hangs(handler):
    handler.server.closing.wait()


def stalls(handler):
    sends(200, "{", length=1000)(handler)
    hangs(handler)


def trickles(handler):
    sends(200, "", length=10**6)(handler)
    while not handler.server.closing.wait(0.02):
        handler.wfile.write(b" ")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(dict(self.headers))
        act = self.server.script.pop(0) if self.server.script else self.server.otherwise(request)
        with suppress(ConnectionError):
            act(self)

    def log_message(self, *_):
        pass


@contextmanager
def scripted():
    """It does each act of `script` in turn, and then what `otherwise(request)` gives."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.script, server.requests, server.headers = [], [], []
        server.otherwise = lambda _: fails(418, "the script has ended")
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def answer_schema(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]["answer"]
