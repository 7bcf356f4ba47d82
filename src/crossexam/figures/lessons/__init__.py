"""Figures and numbers that only the lessons need. A lesson examines its first model."""
