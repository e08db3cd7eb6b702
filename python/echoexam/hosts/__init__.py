"""Scripts that run inside the sandbox. The command carries them, so they need no install."""

import sys

# What .pth files imported before a host began holds paths of this machine, and is not the user's.
PRELOADED = frozenset(sys.modules)
