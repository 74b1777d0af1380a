"""From files to documents to tokens to ids."""
