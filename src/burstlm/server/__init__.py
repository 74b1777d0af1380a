"""The predictor for apps in other languages, and a page to write in. See docs/server.md."""
