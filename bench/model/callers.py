"""An agent that times its own calls. As a program it makes them with no echoexam."""

import importlib
import json
import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from typing import Any


class Caller:
    def __init__(self, *_: Any, client: str, threads: int, **work: Any) -> None:
        self.threads, self.work = threads, work
        self.openai = importlib.import_module("openai").OpenAI() if client == "openai" else None
        self.connection = HTTPConnection(os.environ["OPENAI_BASE_URL"].split("/")[2])

    def call(self, messages: list[Any]) -> None:
        if self.openai:
            self.openai.chat.completions.create(model="m", messages=messages)
            return
        body = json.dumps({"model": "m", "messages": messages}).encode()
        self.connection.request("POST", "/v1/chat/completions", body)
        json.load(self.connection.getresponse())["choices"]

    def talk(self, seed: int) -> None:
        draw = random.Random(seed)
        messages: list[Any] = []
        for _ in range(self.work["calls"]):
            new = {"role": "user", "content": draw.randbytes(self.work["size"] // 2).hex()}
            messages = [*messages, new] if self.work.get("dialogue") else [new]
            self.call(messages)

    def measure(self) -> float:
        self.call([{"role": "user", "content": "warm up"}])
        start = time.perf_counter()
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(self.talk, range(self.threads)))
        return time.perf_counter() - start

    def act(self, observation: Any) -> int:
        """The figure leaves the sandbox in a last call."""
        self.call([{"role": "user", "content": str(self.measure())}])
        return 0


if __name__ == "__main__":
    print(Caller(**json.loads(sys.argv[1])).measure())
