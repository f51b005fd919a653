"""Fit a strategy's parameters with CMA-ES. `conduct` ties the parts together."""
