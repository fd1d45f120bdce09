"""Invoices, discounts and instalments."""
