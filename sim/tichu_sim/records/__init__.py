"""Deals as data: played again or read from a log, as DataFrames, and asked about in conditions."""
