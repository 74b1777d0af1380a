"""Making a backoff model smaller, at the least cost in relative entropy."""
