"""A mock of a chat-completions server, to inject faults. It is no model: it counts characters."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import save

USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self, body, status=200, lacking=0, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(data) + lacking, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)
        self.close_connection = bool(lacking)

    def do_GET(self):
        self.answer(self.server.properties if self.path == "/props" else {})

    def do_POST(self):
        server = self.server
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(self.body)
            server.keys.add(self.headers["Authorization"])
            self.number = len(server.requests)
            respond = server.faults.pop(0) if server.faults else server.respond
        respond(self)

    def complete(self, message=None, **changes):
        text = str(len(json.dumps(self.body["messages"])) % 3)
        choice = {"index": 0, "message": {"role": "assistant", "content": text, **(message or {})}}
        choices = [{**choice, "finish_reason": "stop"}]
        names = {"id": f"call-{self.number}", "model": "mock-1", "system_fingerprint": "fp"}
        self.answer({**names, "choices": choices, "usage": USAGE, **changes})

    def stream(self, deltas, whole=True):
        events = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        end = [
            {"choices": [{"delta": {}, "finish_reason": "stop"}]},
            {"choices": [], "usage": USAGE},
        ]
        lines = [*map(json.dumps, events), *([*map(json.dumps, end), "[DONE]"] if whole else [])]
        self.answer("".join(f": ping\r\ndata: {line}\r\n\r\n" for line in lines).encode())

    def drop(self):
        self.close_connection = True

    def hang(self):
        self.server.hanging.set()
        self.rfile.read(1)
        self.drop()

    def linger(self, seconds=0.1):
        """Answers slowly, and notes how many calls were under way."""
        with self.server.lock:
            self.server.busy += 1
            self.server.peak = max(self.server.peak, self.server.busy)
        time.sleep(seconds)
        with self.server.lock:
            self.server.busy -= 1
        self.complete()


def error(status, message="no", headers=None, **members):
    body = {"error": {"message": message, **members}}
    return lambda handler: handler.answer(body, status, **(headers or {}))


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *_):
        """Clients hang up on purpose."""

    def provider(self, path, **members):
        return save(path, {"format": 1, "api": "openai", "url": self.url, "model": "m", **members})


@contextlib.contextmanager
def chat_mock(tls=None):
    """`faults` answer the next calls, and `respond` the rest."""
    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/v1"
        server.lock, server.hanging = threading.Lock(), threading.Event()
        server.requests, server.keys, server.faults, server.respond = (
            [],
            set(),
            [],
            Handler.complete,
        )
        server.properties, server.busy, server.peak = {}, 0, 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
