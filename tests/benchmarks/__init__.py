"""Commands that measure the product. None of them is part of the test suite."""
