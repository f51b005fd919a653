"""The networks of training as dense PyTorch layers, whose gradients autograd finds."""

import torch

from tichu_strategies.neural_2.layers import INPUT_BITS, UNIT_BITS, WEIGHT_BITS


def twin_of(network):
    """Its parameters in double precision, which holds every fixed-point sum exactly."""
    return {name: one.double().requires_grad_() for name, one in network.parameters.items()}


def rounded(values, bits, nearest=torch.round):
    return values + (nearest(values * 2**bits) / 2**bits - values).detach()


def layer(twin, name, inputs, start=None):
    start = rounded(twin[f"{name}_bias"], WEIGHT_BITS) if start is None else start
    sums = start + inputs @ rounded(twin[name], WEIGHT_BITS)
    return rounded(sums, UNIT_BITS, lambda units: (units + 0.5).floor())


def hidden(twin, names, inputs):
    for name in names:
        inputs = layer(twin, name, inputs).relu()
    return inputs


def inputs_of(rows):
    return torch.tensor(rows).double() / 2**INPUT_BITS


def trunk(twin, situations):
    return hidden(twin, ["situation", "trunk", "deep"], inputs_of(situations))


def scores(twin, situations, options, owners):
    context = layer(twin, "context", trunk(twin, situations))
    joint = layer(twin, "option", inputs_of(options), context[owners]).relu()
    return hidden(twin, ["head"], joint) @ rounded(twin["score"], WEIGHT_BITS)


def values(twin, positions):
    last = hidden(twin, ["position", "trunk", "last"], inputs_of(positions))
    return last @ rounded(twin["value"], WEIGHT_BITS)
