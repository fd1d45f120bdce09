import unittest

from moneylib import CurrencyMismatch, Money


def cents(shares):
    return [share.cents for share in shares]


class MoneyTest(unittest.TestCase):
    def test_currencies_do_not_mix(self):
        with self.assertRaises(CurrencyMismatch):
            Money(1, "EUR") - Money(1, "USD")

    def test_splits_an_even_amount(self):
        self.assertEqual(Money(90, "EUR").split(3), [Money(30, "EUR")] * 3)

    def test_cannot_split_into_no_parts(self):
        with self.assertRaisesRegex(ValueError, "parts must be at least 1"):
            Money(90, "EUR").split(0)
