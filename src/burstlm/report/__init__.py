"""The adaptation report: figures, and a page that holds them."""
