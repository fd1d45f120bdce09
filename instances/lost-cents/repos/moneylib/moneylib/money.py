from dataclasses import dataclass


class CurrencyMismatch(ValueError):
    pass


@dataclass(frozen=True)
class Money:
    cents: int
    currency: str

    def __add__(self, other):
        if other.currency != self.currency:
            raise CurrencyMismatch(f"{self.currency} and {other.currency}")
        return Money(self.cents + other.cents, self.currency)

    def __sub__(self, other):
        return self + other.times(-1)

    def times(self, factor):
        return Money(round(self.cents * factor), self.currency)

    def split(self, parts):
        """This amount in equal parts."""
        if parts < 1:
            raise ValueError("parts must be at least 1")
        return [self.times(1 / parts)] * parts
