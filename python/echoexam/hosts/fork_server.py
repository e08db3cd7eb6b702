"""Imports packages once, and forks a host into each new sandbox. See docs/reference/sandbox.md.

No file of the user's and no message of the wire ever reaches this process.
"""

import ctypes
import fcntl
import gc
import importlib
import importlib.util
import os
import pickle
import random
import resource
import socket
import struct
import sys
import time
from pathlib import Path

from . import agent, world
from .values import numpy

HOSTS = {b"a": agent.main, b"w": world.main}
LIMITS = (resource.RLIMIT_CORE, resource.RLIMIT_NOFILE, resource.RLIMIT_CPU, resource.RLIMIT_NPROC)

NS_GET_USERNS = 0xB701
CLONE_NEWPID = 0x20000000
MS_NOSUID_NODEV_NOEXEC = 14
PR_SET_SECCOMP, SECCOMP_MODE_FILTER, PR_CAPBSET_DROP = 22, 2, 24
CAPABILITY_VERSION_3 = 0x20080522

LIBC = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | bytes | None) -> None:
    words = [ctypes.c_ulong(given) if isinstance(given, int) else given for given in arguments]
    if getattr(LIBC, name)(*words) != 0:
        raise OSError(ctypes.get_errno(), name)


def generators() -> bytes:
    return pickle.dumps((random.getstate(), numpy and numpy.random.get_state()))


def import_ahead(modules: list[str]) -> None:
    """A plain start seeds the shared generators first, so an import may not draw from them."""
    before = generators()
    for module in modules:
        if importlib.util.find_spec(module.partition(".")[0]):
            importlib.import_module(module)
    if generators() != before:
        sys.exit("an import drew random numbers")
    sys.stdout.flush()
    sys.stderr.flush()


def check_unshared(descriptors: set[str]) -> None:
    """A fork loses its parent's threads, and shares its open files and shared memory."""
    deadline = time.monotonic() + 0.2  # a thread that was told to end needs a moment
    while len(os.listdir("/proc/self/task")) > 1:
        if time.monotonic() > deadline:
            sys.exit("an import started threads")
        time.sleep(0.005)
    if set(os.listdir("/proc/self/fd")) != descriptors:
        sys.exit("an import left a file open")
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        if line.split()[1].endswith("s") and not line.split()[-1].startswith("/usr/"):
            sys.exit("an import mapped shared memory")


def fork_and_leave() -> None:
    """Only the new process returns."""
    if os.fork():
        os._exit(0)


def confine(user: int, rules: bytes) -> None:
    """Gives up all that a sandbox's command does not have."""
    call("setns", user, 0)
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        call("prctl", PR_CAPBSET_DROP, capability, 0, 0, 0)
    call("capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
    held = ctypes.create_string_buffer(rules)
    program = struct.pack("HP", len(rules) // 8, ctypes.addressof(held))
    call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0)


def enter(descriptors: list[int]) -> None:
    """Returns in a new process, which is process 1 of the sandbox that backends/holder holds."""
    streams, (user, *namespaces, seccomp) = descriptors[:3], descriptors[3:]
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    call("setns", fcntl.ioctl(namespaces[0], NS_GET_USERNS), 0)
    for namespace in namespaces:
        call("setns", namespace, 0)
    if os.fork():
        os._exit(1 if os.wait()[1] else 0)
    for limit in LIMITS:
        resource.setrlimit(limit, resource.prlimit(1, limit))
    call("unshare", CLONE_NEWPID)
    fork_and_leave()
    call("mount", b"proc", b"/proc", b"proc", MS_NOSUID_NODEV_NOEXEC, None)
    os.chdir("/work")
    os.setsid()
    confine(user, os.pread(seccomp, 1 << 16, 0))
    os.closerange(3, 1024)


def reseed() -> None:
    """Whoever draws without a seed must differ from start to start, or nobody would notice."""
    if numpy:
        numpy.random.seed()
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.seed()


def serve(requests: socket.socket) -> bytes:
    """Returns only in a fork, with the host that it is to be."""
    while True:
        host, descriptors, _, _ = socket.recv_fds(requests, 1, 16)
        if not host:
            sys.exit()
        if not os.fork():
            requests.detach()
            enter(descriptors)
            return host
        for descriptor in descriptors:
            os.close(descriptor)
        if os.wait()[1]:
            sys.exit("a fork could not enter its sandbox")


def main() -> None:
    requests, replies = (socket.socket(fileno=os.dup(number)) for number in (0, 1))
    os.dup2(2, 1)
    descriptors = set(os.listdir("/proc/self/fd"))
    gc.disable()
    try:
        import_ahead(sys.argv[1:])
        check_unshared(descriptors)
    except BaseException:
        os._exit(1)  # at once, though an import's threads may run
    del sys.argv[1:]
    bytes(1 << 23)  # once this is freed, glibc keeps a step's large arrays mapped for the next
    gc.freeze()  # a collection would write to every page that the forks share
    gc.enable()
    with replies, open("/proc/self/ns/user", "rb") as namespace:
        socket.send_fds(replies, [b"!"], [namespace.fileno()])
    host = serve(requests)
    reseed()
    os.write(1, b"!")
    HOSTS[host]()
