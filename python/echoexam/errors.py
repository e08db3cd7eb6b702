"""The exceptions that the library's failures become."""


class Error(Exception):
    """`code` is stable, and is the one that the command prints."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class InputError(Error, ValueError):
    """Bad input or usage. The command exits with 2."""


class EvidenceError(Error):
    """Evidence, a lock or a seal does not hold. The command exits with 3."""


class LackingError(Error, RuntimeError):
    """The machine lacks a sandbox, a backend, memory or disk space. The command exits with 4."""


def _error_for(status: int, code: str, message: str) -> BaseException:
    kind = {2: InputError, 3: EvidenceError, 4: LackingError}.get(status)
    return kind(code, message) if kind else KeyboardInterrupt()
