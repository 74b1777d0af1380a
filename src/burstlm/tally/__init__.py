"""N-gram counts that outlive a training run: saved, merged, and in SRILM's text form."""
