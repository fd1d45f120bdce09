import unittest

from inventory import stock


class StockTest(unittest.TestCase):
    def setUp(self):
        self.stock = stock.Stock()

    def test_an_unknown_item_has_none(self):
        self.assertEqual(self.stock.count("cup"), 0)

    def test_refuses_a_negative_count(self):
        with self.assertRaisesRegex(ValueError, "cannot be negative"):
            self.stock.put("cup", -1)
