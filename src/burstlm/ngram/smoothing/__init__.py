"""From counts to probabilities. Every smoother writes into the same backoff trie."""
