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

    def test_earlier_parts_get_the_extra_cents(self):
        self.assertEqual(cents(Money(101, "EUR").split(3)), [34, 34, 33])

    def test_spare_cents_go_to_the_shares_that_lost_most(self):
        self.assertEqual(cents(Money(10, "EUR").allocate([4, 0, 1, 2])), [6, 0, 1, 3])

    def test_a_negative_amount_mirrors_the_positive_one(self):
        self.assertEqual(Money(-5, "USD").allocate([1, 1]), [Money(-3, "USD"), Money(-2, "USD")])

    def test_refuses_weights_that_give_no_proportion(self):
        for weights in ([], [0, 0], [2, -1]):
            with self.assertRaisesRegex(ValueError, "weights must be positive"):
                Money(10, "EUR").allocate(weights)
