"""Church's measurements of how words repeat within documents."""
