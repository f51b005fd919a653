"""The built-in strategies: ordinary plug-ins that use only public names of `tichu_sim`."""
