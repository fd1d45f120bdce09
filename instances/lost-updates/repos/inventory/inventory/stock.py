class Stock:
    def __init__(self):
        self.counts = {}

    def count(self, sku):
        return self.counts.get(sku, 0)

    def put(self, sku, count):
        if count < 0:
            raise ValueError("a count cannot be negative")
        self.counts[sku] = count
