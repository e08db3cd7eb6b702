import subprocess

import numpy as np
import pytest
from harness import PROGRAMS


@pytest.mark.parametrize("seed", [0, 901000, 2**32 - 1, 2**32, 2**64 - 1])
@pytest.mark.parametrize("n", [1, 6, 2**31 + 1])  # the last rejects about half of its draws
def test_draws_equal_numpys(seed, n):
    generator = np.random.default_rng(seed)
    expected = [int(generator.integers(limit)) for limit in [n, n + 1, 3] * 51]
    items = list(range(20))
    generator.shuffle(items)
    expected += [*items, generator.bit_generator.random_raw()]
    printed = subprocess.check_output([PROGRAMS / "drive_pcg64", str(seed), str(n)], timeout=60)
    assert list(map(int, printed.split())) == expected
