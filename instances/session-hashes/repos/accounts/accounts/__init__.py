"""Sessions of signed-in users."""
