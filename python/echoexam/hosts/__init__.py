"""Scripts that run inside the sandbox. The command carries them, so they need no install."""
