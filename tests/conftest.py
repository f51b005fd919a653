import os

# Before Numba is imported, here and in every process that a test starts: compiled code then
# raises where it would otherwise read out of bounds silently.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
