"""Fit a strategy's parameters with CMA-ES."""
