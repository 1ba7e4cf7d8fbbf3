# cython: cdivision=True
"""Random numbers by xorshift (Marsaglia, 2003), the same on every machine."""

import cython


class Dice:
    """A source of random numbers that always starts alike."""

    def __init__(self) -> None:
        self.seed = 88172645463325252

    def below(self, bound: cython.int) -> cython.int:
        self.seed ^= self.seed << 13
        self.seed ^= self.seed >> 7
        self.seed ^= self.seed << 17
        return (self.seed >> 32) * bound >> 32

    def chance(self) -> cython.double:
        """A number above 0, and up to 1."""
        return (self.below(1 << 20) + 1.0) / (1 << 20)
