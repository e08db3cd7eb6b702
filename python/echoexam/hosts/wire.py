"""The child's end of the wire."""

import errno
import faulthandler
import io
import json
import os
import signal
import struct
import sys
import traceback
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]
Answer = Message | str | bytes | None  # members, or members that are already JSON, or columns

HEADER = struct.Struct("<IIII")
FRAME_VERSION = 2
FRAME_START = HEADER.size
FIRST_READ = 1 << 15


class Refusal(Exception):
    """A failure that its message explains in full, with no traceback."""


class Wire:
    """Takes the wire off descriptors 0 and 1, so that other code may print and read freely."""

    def __init__(self) -> None:
        self._input = io.BufferedReader(io.FileIO(os.dup(0)))
        self._output = os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = os.fdopen(1, "w", buffering=1, errors="backslashreplace", closefd=False)
        faulthandler.enable(all_threads=False)
        faulthandler.register(signal.SIGUSR1, all_threads=False)
        self.on_frame: Callable[[bytearray, int], Answer]  # gets a whole frame, and its count
        self._sequence = 0
        self._decode = json.JSONDecoder().raw_decode
        self._encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode

    def __iter__(self) -> "Wire":
        return self

    def __next__(self) -> Message:
        return self._parse(self._input.readline())

    def _parse(self, line: bytes) -> Message:
        if not line:
            raise StopIteration
        message: Message = self._decode(line.decode())[0]
        self._sequence = message["seq"]
        return message

    def _fill(self, head: bytes, size: int) -> bytearray:
        frame = bytearray(FRAME_START + size)
        frame[: len(head)] = head
        self._input.readinto(memoryview(frame)[len(head) :])
        return frame

    def answer(self, **members: Any) -> None:
        """Answers the last message."""
        self.answer_spelled("," + self._encode(members)[1:-1] if members else "")

    def answer_spelled(self, members: str) -> None:
        """The same, for members that are already JSON, each after a comma."""
        self._output.write(f'{{"v":1,"ack":{self._sequence}{members}}}\n'.encode())
        self._output.flush()

    def request(self, **members: Any) -> Message:
        """Sends a request in place of an answer, and returns the parent's reply."""
        self.answer(**members)
        return next(self)

    def serve(self, handler: Callable[[Message], Answer]) -> None:
        """Answers each message as its handler says, or reports its error and returns.

        One message is under way at a time, so the buffers hold nothing between two. Each step
        wakes this process with cold caches, which makes every call on a frame's path count.
        """
        source, sink = self._input.fileno(), self._output.fileno()
        unpack, pack, read, write = HEADER.unpack_from, HEADER.pack, os.read, os.write
        while head := read(source, FIRST_READ):
            try:
                if head[0] == FRAME_VERSION:
                    self._sequence += 1
                    _, _, count, size = unpack(head)
                    whole = len(head) == FRAME_START + size
                    members = self.on_frame(
                        bytearray(head) if whole else self._fill(head, size), count
                    )
                else:
                    rest = b"" if head.endswith(b"\n") else self._input.readline()
                    members = handler(self._parse(head + rest))
                if isinstance(members, bytes):
                    frame = (
                        pack(FRAME_VERSION, self._sequence & 0xFFFFFFFF, count, len(members))
                        + members
                    )
                    while frame:
                        frame = frame[write(sink, frame) :]
                elif isinstance(members, str):
                    self.answer_spelled(members)
                else:
                    self.answer(**members or {})
            except BaseException as error:
                if isinstance(error, SystemExit) and error.code in (None, 0):
                    sys.stdout.flush()
                    os._exit(0)  # at once, though threads may run; the parent names this exit
                self.answer(**report(error))
                return


def report(error: BaseException) -> Message:
    """The members that tell the parent of an error. The hosts' own frames are left out."""
    traceback.clear_frames(error.__traceback__)  # their locals may hold all the memory there is
    summary = traceback.TracebackException.from_exception(error)
    hidden = (os.path.dirname(__file__), "<frozen importlib")
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(hidden)]
    text = str(error) if isinstance(error, Refusal) else "".join(summary.format())
    text = text.strip().replace("\0", "\\0").encode(errors="backslashreplace").decode()
    hinted = f"{text}\n{hint_for(error, text)}".strip()
    return {"error": hinted[-8000:], "limit": limit_behind(error, text)}


def hint_for(error: BaseException, text: str) -> str:
    """Why code that works outside the sandbox may have failed in it."""
    if isinstance(error, ModuleNotFoundError | FileNotFoundError):
        return (
            f"The sandbox holds only the environment of {sys.executable} and what the entry "
            'declares in "files".'
        )
    if "attempted relative import" in text:
        return 'Name a class of a package as "package.module:Name", and declare its "folders".'
    if getattr(error, "errno", None) == errno.EROFS:
        if "SemLock" in text:
            return "multiprocessing needs limits.processes above 1."
        return "Only /tmp can be written in the sandbox, and it is not kept."
    if getattr(error, "errno", None) == errno.EMFILE:
        return "The sandbox has a limit of 1,024 open files for each process."
    if getattr(error, "errno", None) == errno.EPERM and ("mmap" in text or "memfd" in text):
        return "The sandbox denies shared memory that has no file. Map a file in /tmp instead."
    if "OPENAI_API_KEY" in text and "OPENAI_BASE_URL" not in os.environ:
        return 'The sandbox gets no key, and needs none. Give the arm "model": {}, and --provider.'
    if "name resolution" in text:
        return 'The sandbox has no network. Download the file first, and declare it in "files".'
    return ""


def limit_behind(error: BaseException, text: str) -> str | None:
    number = getattr(error, "errno", None)
    # PyTorch and the dynamic loader have no error type for it.
    phrases = ("can't allocate memory", "failed to map segment", "std::bad_alloc")
    if isinstance(error, MemoryError) or number == errno.ENOMEM or any(p in text for p in phrases):
        return "memory"
    if number == errno.ENOSPC:
        return "scratch"
    if number in (errno.EPERM, errno.EAGAIN) and "fork" in text:
        return "processes"
    return None
