"""How many a counted part may stand for."""

import re
from typing import NamedTuple


class Count(NamedTuple):
    """From ``least`` to ``most``, inclusive; None is no limit."""

    least: int
    most: int | None

    @classmethod
    def parse(cls, given: object) -> "Count | None":
        """Read 3, "2+" or "0-1"; anything else gives None.

        >>> [str(Count.parse(each)) for each in (3, "2 +", "0-1", "1-1", "2-1", -1)]
        ['3', '2+', '0-1', '1', 'None', 'None']
        """
        found = re.fullmatch(r"([0-9]{1,9})(?:\.0)? *(?:(\+)|[-–] *([0-9]{1,9}))?", str(given).strip())
        if not found:
            return None
        count = cls(int(found[1]), None if found[2] else int(found[3] or found[1]))
        return count if count.allows(count.least) else None

    def allows(self, number: int) -> bool:
        """Tell whether a number is in range."""
        return self.least <= number and (self.most is None or number <= self.most)

    def __str__(self) -> str:
        if self.most is None:
            return f"{self.least}+"
        return str(self.least) if self.least == self.most else f"{self.least}-{self.most}"
