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

    def test_each_write_raises_the_version(self):
        self.stock.put("cup", 4, expected_version=0)
        self.stock.put("cup", 4)
        self.assertEqual((self.stock.version("cup"), self.stock.version("jug")), (2, 0))

    def test_a_stale_write_changes_nothing(self):
        self.stock.put("cup", 4)
        with self.assertRaises(stock.VersionConflict):
            self.stock.put("cup", 9, expected_version=0)
        self.assertEqual((self.stock.count("cup"), self.stock.version("cup")), (4, 1))
