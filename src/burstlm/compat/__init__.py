"""Stand-ins for the interfaces that users of other toolkits already call."""
