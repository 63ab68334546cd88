"""Selectors learned from a model's answer, which give the values again without the model."""
