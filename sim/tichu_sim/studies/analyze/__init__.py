"""Monte Carlo analysis: try each choice on the same sampled layouts of the hidden cards."""
