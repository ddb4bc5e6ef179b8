"""What the codes mean, in words for people who have not read the thesis."""
