from dataclasses import dataclass, replace

from moneylib import Money


@dataclass(frozen=True)
class Line:
    description: str
    price: Money


def discounted_lines(lines, discount: Money):
    """Tax is worked out for each line, so a discount on the invoice is spread over them."""
    total = sum(line.price.cents for line in lines)
    if discount.cents > total:
        raise ValueError("the discount is more than the invoice")
    shares = [discount.times(line.price.cents / total) for line in lines]
    return [replace(line, price=line.price - share) for line, share in zip(lines, shares)]


def instalments(total: Money, months):
    return list(enumerate(total.split(months), start=1))
