import numpy as np
import pytest


@pytest.fixture
def any_action():
    """One of the actions that a mask allows; or one for each row of masks."""
    generator = np.random.default_rng(0)
    return lambda mask: ((1 + generator.random(mask.shape)) * mask).argmax(axis=-1)


@pytest.fixture
def questions(any_action):
    """Play a deal out at random, and yield what each asked agent is shown."""

    def play(env):
        while not env.terminations[env.agent_selection]:
            shown = env.observe(env.agent_selection)
            yield shown
            env.step(any_action(shown["action_mask"]))

    return play
