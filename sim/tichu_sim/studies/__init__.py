"""Questions other than who wins: calls, positions, odds and tuning."""
