"""Models that adapt to the document being read. docs/adaptive.md has the maths."""
