"""Weights on disk: an .npz file, which has a checksum for each array and holds no code."""

import io
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.errors import InputError
from tichu_sim.plugins.weights import STRATEGY_KEY, VERSION_KEY, Weights

FlatWeights: TypeAlias = NDArray[np.float32]


def load_weights(strategy: str, declared: Weights | None, file: str | None = None) -> FlatWeights:
    """The checked arrays of `file`, or of the strategy's own, end to end."""
    if declared is None:
        if file is not None:
            raise InputError(f"{file}: {strategy} takes no weights.")
        return np.zeros(0, np.float32)
    path = Path(file or declared.file)
    with opened_arrays(path) as stored:
        if (version := _text(stored, VERSION_KEY)) != declared.version:
            found = "no version" if version is None else f"the version {version!r:.60}"
            raise InputError(
                f"{path}: these weights have {found}, and {strategy} needs {declared.version!r}."
            )
        arrays = {name: stored[name] for name in declared.shapes if name in stored}
    for name, shape in declared.shapes.items():
        if problem := _problem_with(arrays.get(name), shape, declared.fraction_bits):
            raise InputError(f"{path}: not weights for {strategy}: the array {name!r} {problem}.")
    return flatten(declared, arrays)


def flatten(declared: Weights, arrays: Mapping[str, NDArray[Any]]) -> FlatWeights:
    parts = [arrays[name].ravel() for name in declared.shapes]
    flat = np.concatenate([np.zeros(0), *parts], dtype=np.float32)
    if declared.fraction_bits is None:
        return flat
    flat *= 1 << declared.fraction_bits
    return np.rint(flat, out=flat).clip(-0x8000, 0x7FFF, out=flat).astype(np.int16).view(np.float32)


def unflatten(declared: Weights, flat: NDArray[Any]) -> dict[str, NDArray[Any]]:
    per_item = 1
    if declared.fraction_bits is not None:
        flat, per_item = flat.view(np.int16) / np.float32(1 << declared.fraction_bits), 2
    return {
        name: flat[per_item * declared.start(name) :][: math.prod(shape)].reshape(shape)
        for name, shape in declared.shapes.items()
    }


def strategy_named_in(path: Path) -> str:
    with opened_arrays(path) as stored:
        if not (name := _text(stored, STRATEGY_KEY)):
            raise InputError(
                f"{path}: does not say which strategy it is for. In a config, write "
                f'{{ source = "NAME", weights = "{path}" }}.'
            )
        return name


def architecture_of(file: str) -> str | None:
    """The file's version. None if it cannot be read: `load_weights` says why."""
    with suppress(InputError), opened_arrays(Path(file)) as stored:
        return _text(stored, VERSION_KEY)
    return None


def weights_file(strategy: str, declared: Weights, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """The bytes of a file that `load_weights` reads."""
    entries: dict[str, Any] = {VERSION_KEY: declared.version, STRATEGY_KEY: strategy, **arrays}
    np.savez_compressed(buffer := io.BytesIO(), **entries)
    return buffer.getvalue()


@contextmanager
def opened_arrays(path: Path) -> Iterator[Mapping[str, NDArray[Any]]]:
    if not path.is_file():
        raise InputError(f"no such weights file: {path}")
    if not zipfile.is_zipfile(path):
        raise InputError(f"{path}: not an .npz file, or one that is cut short.")
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            yield stored
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and NumPy's parser have no common base
        reason = "it holds Python objects" if "pickle" in str(error) else f"{error!s:.200}"
        raise InputError(f"{path}: damaged, or not a file of plain arrays: {reason}.") from None


def _text(stored: Mapping[str, NDArray[Any]], key: str) -> str | None:
    return str(stored[key]) if key in stored else None


def _problem_with(
    array: NDArray[Any] | None, shape: tuple[int, ...], fraction_bits: int | None
) -> str | None:
    if not isinstance(array, np.ndarray):
        return "is missing"
    if array.shape != shape:
        return f"has the shape {array.shape}, not {shape}"
    if array.dtype.kind not in "fiub":
        return f"holds {array.dtype.name}, not real numbers"
    if not (np.abs(array.astype(np.float64)) <= np.finfo(np.float32).max).all():
        return "holds numbers that are not finite"
    if fraction_bits is not None and np.abs(array).max() > (most := 1 << 15 - fraction_bits):
        return f"holds numbers beyond ±{most}"
    return None
