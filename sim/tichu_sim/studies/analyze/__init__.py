"""Monte Carlo analysis: try each choice on the same sampled layouts of the hidden cards.

A typed hand, a position file (`position_files`) and a move of a deal (`moments`) each become a
`Question`, which holds only what one seat knows. A `Sampler` plays its `choices` out, `comparing`
turns the outcomes into estimates, and `analyzing` and `reviewing` are the public functions.
"""
