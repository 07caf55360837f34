"""Seeded random columns that look like those of a flow log. Any change to the order of the draws changes the data."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NORMAL = 0  # the first kind of row; the others are attacks
_FAVOURITES = 3  # the number of values that an attack leans to
_FAVOURITES_APART = 7  # from one attack's favourites to the next one's
_SHARE_OF_RARE_CELLS = 0.01
_LEVELS = 5  # the number of typical sizes that a telling column has
_LOG_STEP = 2.5  # from one level to the next
_FIRST_CLIENT_PORT, _PORT_COUNT = 1024, 65536
_FIRST_MULTICAST_OCTET = 224
_SECOND_OCTETS = 40


class Traffic:
    """Rows of a few kinds. Each kind leans to its own hosts and numbers, and a few labels are wrong.

    Each method returns one column as an Arrow array.

    Parameters
    ----------
    rows
        The number of rows.
    seed
        The seed of all random draws.
    shares
        How common each kind is, in any unit. The first kind is normal traffic.
    noise
        The share of rows that get the label of a random row.
    spread
        How far numbers stray from their typical size, as the standard deviation of their logarithm.
    """

    def __init__(self, rows, seed, shares, noise=0.001, spread=0.4):
        self.rows = rows
        self._spread = spread
        self.random = np.random.RandomState(seed)
        self._kind = self.random.choice(len(shares), rows, p=np.array(shares) / sum(shares))
        is_noisy = self._chance(noise)
        self._labelled_as = np.where(is_noisy, self.random.permutation(self._kind), self._kind)

    def label(self, names):
        """Return the labels, given the name of each kind."""
        return pa.array(names).take(self._labelled_as)

    def excuse(self, is_excused):
        """From now on, label as normal the rows that the Boolean array `is_excused` marks, whatever their kind."""
        self._labelled_as = np.where(is_excused, _NORMAL, self._labelled_as)

    def choice(self, values, lean=0.0):
        """Draw from `values`, the early ones more often. The share `lean` of an attack's rows take its favourites."""
        first_favourite = self._kind * _FAVOURITES_APART
        favourite = (first_favourite + self.random.randint(_FAVOURITES, size=self.rows)) % len(values)
        ordinary = (len(values) * self.random.rand(self.rows) ** 2).astype(int)
        takes_favourite = self._chance(lean) & (self._kind != _NORMAL)
        return pa.array(values).take(np.where(takes_favourite, favourite, ordinary))

    def flags(self):
        """Draw a column that is 0 in nearly every row, and 1 in the others."""
        return pa.array(self._chance(_SHARE_OF_RARE_CELLS).astype(int))

    def noise(self, decimals=0):
        """Draw positive numbers that say nothing of the kind."""
        return self._log_normal(0, decimals)

    def telling(self, variant, decimals=0, levels=_LEVELS):
        """Draw positive numbers whose size depends on the kind, in a way that `variant`, a whole number, chooses."""
        level = self._kind * variant % levels
        return self._log_normal(level * _LOG_STEP, decimals)

    def feature(self, position):
        """Draw the numeric column at a position. As in real logs, some tell the kinds apart and many are mostly 0."""
        is_every_third = position % 3 == 2
        is_every_fourth = position % 4 == 0
        decimals = 2 if position % 2 == 1 else 0
        if is_every_third:
            return self.flags()
        if is_every_fourth:
            return self.telling(variant=position + 3, decimals=decimals)
        return self.noise(decimals)

    def ports(self):
        """Draw the ports of clients."""
        return pa.array(self.random.randint(_FIRST_CLIENT_PORT, _PORT_COUNT, self.rows))

    def sometimes(self, cells, odd_cell, share=_SHARE_OF_RARE_CELLS):
        """Return the cells as text, with `odd_cell` in place of a few, and of at least one."""
        is_odd = self._chance(share)
        is_odd[self.random.randint(self.rows)] = True
        return pc.if_else(is_odd, odd_cell, cells.cast(pa.string()))

    def _chance(self, share):
        return self.random.rand(self.rows) < share

    def _log_normal(self, shift, decimals):
        values = np.exp(1 + shift + self._spread * self.random.randn(self.rows)).round(decimals)
        if decimals == 0:
            values = values.astype(int)
        return pa.array(values)


def hosts(count, networks):
    """Return up to `count` distinct IPv4 addresses, spread evenly over a number of random /24 networks."""
    random = np.random.RandomState(count)
    prefixes = []
    for _ in range(networks):
        first, second, third = random.randint(1, _FIRST_MULTICAST_OCTET, size=3)
        prefixes.append(f"{first}.{second % _SECOND_OCTETS}.{third}")
    addresses = [f"{prefixes[number % networks]}.{random.randint(1, 255)}" for number in range(count)]
    return list(dict.fromkeys(addresses))
