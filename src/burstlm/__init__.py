"""Adaptive n-gram language models."""
