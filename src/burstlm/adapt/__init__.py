"""Models that adapt to the document being read. docs/maths.md has the maths."""
