"""Bots in any language: programs that speak the JSON lines of docs/protocol.md."""
