"""A sum of money, as a page shows it or a proposal allows it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self


@dataclass(frozen=True, slots=True)
class Money:
    """An amount, and the currencies that it may be in.

    Attributes:
        amount: Never negative, since a dash before a sum may be only a dash.
        currencies: The ISO codes that its sign can stand for. ``$`` has many, and a bare number
            none.
    """

    amount: Decimal
    currencies: frozenset[str] = frozenset()

    @classmethod
    def of(cls, amount: str, currency: str) -> Self:
        return cls(Decimal(amount), frozenset({currency}))

    def __str__(self) -> str:
        return " ".join([str(self.amount), *(self.currencies if len(self.currencies) == 1 else ())])

    def may_be_in(self, currencies: frozenset[str]) -> bool:
        return not self.currencies or bool(self.currencies & currencies)

    def is_within(self, ceiling: "Money") -> bool:
        return self.may_be_in(ceiling.currencies) and self.amount <= ceiling.amount
