"""Word prediction for someone who is typing. docs/prediction.md and docs/profile.md describe it."""
