"""Drives a ledger, and reads and writes receipt chains from their description alone."""

import hashlib
import hmac
import json
import subprocess

from harness import PROGRAMS

DRIVER_KEY = hashlib.sha256(b"key").digest()


def say(text, **members):
    return {"messages": [{"role": "user", "content": text}], **members}


def start_ledger(chain, source, budget=None, **options):
    command = [PROGRAMS / "drive_ledger", chain, json.dumps(budget or {}), source]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, text=True, **pipes, **options)


def call_line(request, episode=0):
    return json.dumps({"episode": episode, "request": request}) + "\n"


def ledger(chain, source, requests=(), budget=None, status=0, **options):
    """The replies, and then the accounts or the error. A request may be (request, episode)."""
    calls = [call if isinstance(call, tuple) else (call,) for call in requests]
    with start_ledger(chain, source, budget, **options) as driver:
        output, _ = driver.communicate("".join(call_line(*call) for call in calls), timeout=600)
    assert driver.returncode == status, output
    return [json.loads(line) for line in output.splitlines()]


def stored_bodies(chain):
    return [json.loads(line)["body"] for line in chain.read_bytes().splitlines()]


def bodies(chain):
    """With each request put together from its "text" receipts, which are left out."""
    slots, draft, whole = {}, b"", []
    for body in stored_bodies(chain):
        if body["kind"] == "text":
            draft, base = draft[: body["at"]], slots.get(body["from"])
            for piece in body["pieces"]:
                draft += piece.encode() if isinstance(piece, str) else base[piece[0] : sum(piece)]
            continue
        for key in ("request", "chat"):
            if isinstance(body.get(key), int):
                slots[body[key]], body[key] = draft, json.loads(draft)
        whole.append(body)
    return whole


def write_chain(chain, name, receipts, key=bytes(32)):
    head = hashlib.sha256(b"echoexam/v1/receipts\0" + name.encode()).digest()
    with chain.open("wb") as file:
        for receipt in receipts:
            body = json.dumps(receipt, separators=(",", ":"), ensure_ascii=False).encode()
            head = hashlib.sha256(b"echoexam/v1/receipt\0" + head + body).digest()
            mac = hmac.digest(key, head, "sha256")
            fields = (head.hex().encode(), mac.hex().encode(), body)
            file.write(b'{"v":1,"hash":"%s","mac":"%s","body":%s}\n' % fields)
