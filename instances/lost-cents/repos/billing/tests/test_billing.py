import unittest

from billing.invoice import Line, discounted_lines, instalments
from billing.printing import format_amount
from moneylib import Money


def prices_after(discount, *prices):
    lines = [Line("seat", Money(price, "EUR")) for price in prices]
    return [line.price.cents for line in discounted_lines(lines, Money(discount, "EUR"))]


class BillingTest(unittest.TestCase):
    def test_groups_thousands(self):
        self.assertEqual(format_amount(Money(123405, "EUR")), "1,234.05 EUR")

    def test_refuses_a_discount_above_the_total(self):
        with self.assertRaisesRegex(ValueError, "more than the invoice"):
            prices_after(300, 100, 100)

    def test_numbers_instalments_from_one(self):
        self.assertEqual([month for month, _ in instalments(Money(90, "EUR"), 2)], [1, 2])
