"""Numbers for units and their compilations, so that a set of either is a bitmap."""

from collections.abc import Mapping, Sequence

from pyroaring import BitMap


class Numbering:
    """A unit's number is its position in `units`, and is the same at the base and the head.

    Compilations come in *layers*: one for each platform or, with a compile database, one for each unit's first
    command, one for the second, and so on. Compilation `layer * len(units) + number` belongs to the unit `number`.
    """

    def __init__(
        self, units: Sequence[str], numbers: Mapping[str, int], layers: int, compilations: BitMap | None = None
    ) -> None:
        """`numbers` has the units that exist on this side. By default, each has a compilation in every layer."""
        self.units, self.numbers, self.layers = units, numbers, layers
        self._stride = max(len(units), 1)
        self.all = self.in_every_layer(BitMap(numbers.values())) if compilations is None else compilations
        self.all.run_optimize()
        self._layers = [BitMap(range(k * self._stride, (k + 1) * self._stride)) & self.all for k in range(layers)]

    def layer(self, layer: int) -> BitMap:
        """The compilations in one layer."""
        return self._layers[layer]

    def compilations_of(self, units: BitMap) -> BitMap:
        return self.in_every_layer(units) & self.all

    def compilations_of_file(self, path: str) -> BitMap:
        """The file's own compilations; none unless it is a unit."""
        if (number := self.numbers.get(path)) is None:
            return BitMap()
        return BitMap(list(range(number, self.layers * self._stride, self._stride)), optimize=False) & self.all

    def units_of(self, compilations: BitMap) -> BitMap:
        if self.layers == 1:
            return compilations
        return BitMap.union(*((compilations & some).shift(-k * self._stride) for k, some in enumerate(self._layers)))

    def unit_of(self, compilation: int) -> str:
        """The unit's name at the head, if it exists there."""
        return self.units[compilation % self._stride]

    def in_every_layer(self, units: BitMap) -> BitMap:
        """The numbers that the units' compilations would have, whether or not those exist."""
        filled = 1
        while filled < self.layers:
            more = min(filled, self.layers - filled)
            units, filled = units | units.shift(more * self._stride), filled + more
        return units
