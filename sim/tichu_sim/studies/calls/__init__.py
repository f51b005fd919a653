"""Call studies: fork each deal at a call, and play it out both ways. docs/calls.md has the method.

    settings -> sampling, forks (compiled) -> jobs, stored -> sums -> summary -> report

`summary` draws on `table_rule`, `bands`, `game_score` and `people`; `report` on `wording`, `tables`
and `figures`. `conduct` carries a run through all of it.
"""
