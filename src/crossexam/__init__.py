"""Cross-examine regression models."""
