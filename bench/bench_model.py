"""What the endpoint and the ledger add to a model call. The model is a mock in another process, and
the peer is the same agent talking to it directly."""

import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from measure import COMMAND, ROOT, Cost, cost_of, heading, show

CALLERS = ROOT / "bench/model/callers.py"
ROUNDS = 3


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, wait: float) -> None:
    choice = {"index": 0, "message": {"role": "assistant", "content": "0"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
    body = json.dumps({"id": "a", "model": "mock", "choices": [choice], "usage": usage}).encode()
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    while await reader.readline():
        size = 0
        while (line := (await reader.readline()).lower()).strip():
            size = int(line.split(b":")[1]) if line.startswith(b"content-length") else size
        await reader.readexactly(size)
        await asyncio.sleep(wait)
        writer.write(head % len(body) + body)


async def serve(wait: float) -> None:
    server = await asyncio.start_server(lambda r, w: answer(r, w, wait), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


@contextmanager
def mock(wait: float) -> Iterator[str]:
    with subprocess.Popen([sys.executable, __file__, str(wait)], stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.kill()


def direct(url: str, **arguments: Any) -> float:
    variables = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
    command = [sys.executable, str(CALLERS), json.dumps(arguments)]
    return float(subprocess.check_output(command, env=variables))


def examined(url: str, **arguments: Any) -> tuple[float, Cost, int]:
    """The seconds that the agent's calls took, what the whole run cost, and its receipts' size."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(CALLERS, folder)
        arm = {
            "python": "callers.py:Caller",
            "interpreter": sys.executable,
            "arguments": arguments,
            "model": {"episode_calls": 10**5, "input_tokens": 10**6},
            "limits": {"step_seconds": 600},
        }
        world = {"id": "MiniGrid-Empty-5x5-v0"}
        protocol = {"format": 1, "worlds": {"w": world}, "arms": {"a": arm}, "step_limit": 1}
        provider = {"format": 1, "api": "openai", "url": url, "model": "m", "concurrency": 32}
        path, file, out = folder / "protocol.json", folder / "provider.json", folder / "out"
        path.write_text(json.dumps(protocol | {"blocks": 1, "episodes": 1}))
        file.write_text(json.dumps(provider))
        cost = cost_of(COMMAND, "run", path, "--provider", file, "--out", out)
        chain = (out / "receipts/000000.jsonl").read_bytes()
    last = json.loads(chain.splitlines()[-2])["body"]["chat"]
    return float(last["messages"][0]["content"]), cost, len(chain)


def side_by_side() -> None:
    work = {"client": "openai", "threads": 32, "calls": 20, "size": 200}
    with mock(0.1) as url:
        theirs = 640 / min(direct(url, **work) for _ in range(ROUNDS))
        ours = 640 / min(examined(url, **work)[0] for _ in range(ROUNDS))
    figure = f"{ours:.0f} / {theirs:.0f} a second = {ours / theirs:.2f}"
    show("32 calls of 100 ms in flight / the openai client", figure, "0.9", ours >= 0.9 * theirs)


def one_call() -> None:
    work = {"client": "http", "threads": 1, "calls": 1000, "size": 10_000}
    with mock(0) as url:
        theirs = min(direct(url, **work) for _ in range(ROUNDS))
        ours = min(examined(url, **work)[0] for _ in range(ROUNDS))
    figure = f"{ours:.2f} - {theirs:.2f} = {ours - theirs:.2f} ms"
    show("added to a call of 10 kB", figure, "under 2 ms", ours - theirs < 2)


def dialogue() -> None:
    work = {"client": "http", "threads": 1, "size": 1000, "dialogue": True}
    with mock(0) as url:
        (_, short, small), (_, long, large) = (examined(url, calls=n, **work) for n in (200, 400))
    figure = f"{large / 1e3:,.0f} / {small / 1e3:,.0f} kB = {large / small:.2f}"
    show("receipts of 400 turns of 1 kB / of 200", figure, "2.1", large <= 2.1 * small)
    figure = (
        f"{long.peak_mib:.0f} / {short.peak_mib:.0f} MiB = {long.peak_mib / short.peak_mib:.2f}"
    )
    show("the run's peak memory, likewise", figure, "2", long.peak_mib <= 2 * short.peak_mib)


if __name__ == "__main__":
    if sys.argv[1:]:
        asyncio.run(serve(float(sys.argv[1])))
    heading("Model calls")
    side_by_side()
    one_call()
    dialogue()
