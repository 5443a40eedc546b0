"""A measured figure, and the target that it is held against."""

import operator
from dataclasses import dataclass
from typing import Literal

RELATIONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str
    target: tuple[Literal["<", "<=", ">="], float] | None = None

    @property
    def missed(self) -> bool:
        return self.target is not None and not RELATIONS[self.target[0]](round(self.value, 6), self.target[1])

    def __str__(self) -> str:
        line = f"  {self.label:44} {self.value:10.2f} {self.unit}"
        if self.target is None:
            return line
        return f"{line:76} target {self.target[0]} {self.target[1]:g}: {'MISSED' if self.missed else 'met'}"
