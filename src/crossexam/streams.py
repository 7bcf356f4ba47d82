"""Random numbers keyed by what they are for, so that no step disturbs another."""

import hashlib

import numpy as np


def subseed(seed: int, *purpose: object) -> int:
    """A new seed that depends on `seed` and `purpose` alone."""
    key = "\0".join(map(str, (seed, *purpose)))
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:16])


def stream(seed: int, *purpose: object) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(subseed(seed, *purpose)))
