"""The noisy-channel decoder, which keypads, spelling and rescoring share."""
