"""Measuring models: keystrokes, comparisons and cross-validation."""
