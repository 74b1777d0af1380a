"""ARPA files: the text form in which toolkits exchange backoff models."""
