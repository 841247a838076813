"""Scoring many settings side by side."""
