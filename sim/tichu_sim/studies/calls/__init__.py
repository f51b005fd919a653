"""Call studies: each deal is forked at a call, and played out with the call and without."""
