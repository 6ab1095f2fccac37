"""Recipes and the one trainer, which knows no model."""
