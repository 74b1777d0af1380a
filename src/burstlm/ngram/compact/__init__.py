"""The compact form of a trie: bit-packed, quantised, and read in place."""
