"""Runs one program, whose `echo` object passes each call to the parent (docs/experiments/echo.md).

It starts once for every program, so it stands alone: importing `json` or `typing` would take as
long as starting Python.
"""

from __future__ import annotations

import _json
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, NoReturn

SIDE = 64
FILE_EVENTS = ("open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rename")
FORK_EVENTS = ("os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen")


def plain(value: Any) -> Any:
    if isinstance(value, set | frozenset | range | bytes):
        return list(value)
    raise TypeError(f"echo takes numbers, lists and dicts, not {type(value).__name__}")


class Link:
    """The wire, moved off descriptors 0 and 1. The attributes are what json's scanner reads."""

    strict = True
    object_hook = object_pairs_hook = parse_constant = None
    parse_float = float
    parse_int = int

    def __init__(self) -> None:
        self.input = open(posix.dup(0), "rb")  # noqa: SIM115 - open until the process ends
        self.output = open(posix.dup(1), "wb")  # noqa: SIM115 - likewise
        posix.dup2(posix.open("/dev/null", posix.O_RDONLY), 0)
        posix.dup2(2, 1)
        sys.stdout = self.printed = sys.stderr
        accelerator: Any = _json
        self.decode = accelerator.make_scanner(self)
        self.encode = accelerator.make_encoder(
            None, plain, _json.encode_basestring_ascii, None, ":", ",", False, False, False
        )
        self.sequence = 0

    def receive(self) -> Any:
        message = self.decode(self.input.readline().decode(), 0)[0]
        self.sequence = message["seq"]
        return message

    def send(self, **members: Any) -> None:
        line = "".join(self.encode({"v": 1, "ack": self.sequence, **members}, 0))
        self.output.write(line.encode() + b"\n")
        self.output.flush()

    def call(self, name: str, **arguments: Any) -> Any:
        self.send(call=name, **arguments)
        return self.receive()["result"]

    def finish(self, outcome: str, detail: str = "") -> NoReturn:
        try:
            detail = detail[-2000:].replace("\0", "\\0").encode(errors="replace").decode()
            self.send(call="finish", outcome=outcome, detail=detail)
            self.printed.flush()
        finally:
            posix._exit(0)


def rows(frame: str) -> list[list[int]]:
    cells = bytes.fromhex(frame)
    return [list(cells[start : start + SIDE]) for start in range(0, len(cells), SIDE)]


class Echo:
    def __init__(self, link: Link) -> None:
        self._call = link.call

    def observe(self) -> Any:
        seen = self._call("observe")
        return {**seen, "frame": rows(seen["frame"]), "animation": [*map(rows, seen["animation"])]}

    def objects(self) -> Any:
        return self._call("objects")

    def changes(self) -> Any:
        return self._call("changes")

    def agency(self) -> Any:
        return self._call("agency")

    def contacts(self) -> Any:
        return self._call("contacts")

    def act(self, action: int, data: dict[str, int] | None = None) -> Any:
        return self._call("act", actions=[{"action": action, "data": data}])

    def execute(self, actions: Iterable[Any], stop_if_unchanged: bool = False) -> Any:
        return self._call("execute", actions=list(actions), watch=bool(stop_if_unchanged))

    def plan(self, grid: Any, start: Any, goal: Any, wall_colors: Any = (1,)) -> Any:
        # One row and one column too many are enough for the parent to abstain.
        cut = [list(row)[: SIDE + 1] for row in list(grid)[: SIDE + 1]]
        return self._call("plan", grid=cut, start=start, goal=goal, wall_colors=wall_colors)

    def keep(self, source: str) -> Any:
        compile(source, "<kept>", "exec")
        return self._call("keep", source=source)


def name_trespasses(link: Link, may_fork: bool) -> None:
    """The sandbox is what holds a program in. This only tells it plainly what it tried."""

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event in FILE_EVENTS:
            caller = sys._getframe(1).f_code.co_filename
            if not caller.startswith(("<frozen importlib", "<frozen zipimport")):
                link.finish("program_file", f"programs have no files; it tried {arguments[0]!r}")
        elif event.startswith("socket."):
            link.finish("program_socket", "programs have no network; use the echo object")
        elif event in FORK_EVENTS and not may_fork:
            link.finish("program_processes", "programs may not start other processes")

    sys.addaudithook(watch)


def describe(error: BaseException) -> str:
    place = ""
    trace = error.__traceback__
    while trace:
        name = trace.tb_frame.f_code.co_filename
        if name in ("<program>", "<kept>"):
            place = f" ({name}, line {trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {str(error)[:1000]}{place}"


def main() -> None:
    link = Link()
    link.receive()
    link.send()
    order = link.receive()
    namespace = {"__name__": "__main__", "echo": Echo(link)}
    name_trespasses(link, order["may_fork"])
    try:
        for name in ("kept", "program"):
            exec(compile(order[name].encode(), f"<{name}>", "exec", dont_inherit=True), namespace)
    except MemoryError as error:
        error.__traceback__ = None
        namespace.clear()
        link.finish("program_memory", "it used too much memory")
    except SystemExit as error:
        if error.code:
            link.finish("program_error", describe(error))
    except BaseException as error:
        link.finish("program_error", describe(error))
    link.finish("ok")


if __name__ == "__main__":
    main()
