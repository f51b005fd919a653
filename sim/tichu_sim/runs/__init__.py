"""What all runs share: settings, the folder and its chunks, faults, and the one driver."""
