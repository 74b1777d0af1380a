"""Word prediction for someone who is typing. docs/predictor.md and docs/profile.md describe it."""
