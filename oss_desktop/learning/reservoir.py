"""Deep echo state networks: fixed random layers in series, and a ridge readout that sees them all."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.linalg import solve
lazy from scipy.sparse import block_diag, csr_array

DENSITY = 0.04
CHUNKS = 64
SHORTEST_CHUNK = 128
FORGOTTEN = 1e-5  # two runs whose states are this close stay so
BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Reservoir:
    """In each layer x = (1 - leak) x + leak tanh(u feed + x loop + noise), u being the layer below."""

    feeds: tuple[np.ndarray, ...]
    loops: tuple[np.ndarray, ...]
    leak: float

    @classmethod
    def random(
        cls,
        inputs: int,
        layers: int,
        neurons: int,
        radius: float = 0.9,
        input_scaling: float = 0.1,
        inter_scaling: float = 0.1,
        leak: float = 1.0,
        seed: int = 0,
    ) -> Reservoir:
        """Weights are uniform in [-1, 1] before scaling; each loop is sparse, with that spectral radius."""
        rng = np.random.default_rng(seed)
        feeds, loops = [], []
        for layer in range(layers):
            width, scaling = (neurons, inter_scaling) if layer else (inputs, input_scaling)
            feeds.append((rng.uniform(-1, 1, (width, neurons)) * scaling).astype(np.float32))
            linked = rng.random((neurons, neurons)) < DENSITY
            linked[0, 0] = True  # a small sparse matrix may otherwise have no cycle, and so no radius
            loop = (rng.uniform(-1, 1, linked.shape) * linked).astype(np.float32)
            loops.append(loop * np.float32(radius / np.abs(np.linalg.eigvals(loop)).max()))
        return cls(tuple(feeds), tuple(loops), leak)

    @property
    def size(self) -> int:
        return len(self.loops) * len(self.loops[0])

    def states(
        self, inputs: np.ndarray, start: np.ndarray | None = None, noise: float = 0.0, seed: int = 0
    ) -> np.ndarray:
        """The state of all layers after each row of inputs. `start` is the state before the first."""
        start = np.zeros(self.size, np.float32) if start is None else start
        if len(inputs) == 1 and not noise:
            return self._step(np.asarray(inputs[0], np.float32), start)[None]
        neurons = len(self.loops[0])
        states = np.empty((len(inputs), self.size), np.float32)
        run = self._in_chunks if len(inputs) >= 4 * SHORTEST_CHUNK else self._in_turn
        below = np.asarray(inputs, np.float32)
        for layer, (feed, loop) in enumerate(zip(self.feeds, self.loops, strict=True)):
            drive = below @ feed
            if noise:
                drive += (np.random.default_rng([seed, layer]).random(drive.shape, np.float32) - 0.5) * (
                    2 * noise
                )
            own = slice(layer * neurons, (layer + 1) * neurons)
            states[:, own] = below = run(drive, loop, start[own])
        return states

    @cached_property
    def _all_loops(self) -> Any:
        return block_diag([csr_array(loop.T) for loop in self.loops], "csr")

    def _step(self, below: np.ndarray, before: np.ndarray) -> np.ndarray:
        """One live step. No loop needs another layer's new state, so all are one sparse product."""
        state, kept = self._all_loops @ before, before * (1 - self.leak)
        layers = len(self.feeds)
        for feed, new, old in zip(
            self.feeds, state.reshape(layers, -1), kept.reshape(layers, -1), strict=True
        ):
            new += below.dot(feed)
            np.tanh(new, out=new)
            new *= self.leak
            new += old
            below = new
        return state

    def _next(self, state: np.ndarray, drive: np.ndarray, loop: np.ndarray) -> np.ndarray:
        new = state @ loop
        new += drive
        np.tanh(new, out=new)
        new -= state
        new *= self.leak
        new += state
        return new

    def _in_turn(self, drive: np.ndarray, loop: np.ndarray, state: np.ndarray) -> np.ndarray:
        for step in range(len(drive)):
            drive[step] = state = self._next(state, drive[step], loop)
        return drive

    def _in_chunks(self, drive: np.ndarray, loop: np.ndarray, start: np.ndarray) -> np.ndarray:
        """A long series as many chunks side by side, each step of all being one matrix product.

        Every chunk first starts from rest. It is then run again from where the one before it ended, but
        only until it meets its earlier run, which it soon does because a reservoir forgets.
        """
        steps, neurons = drive.shape
        chunks = min(CHUNKS, steps // SHORTEST_CHUNK)
        length = -(-steps // chunks)
        drives = np.concatenate([drive, np.zeros((chunks * length - steps, neurons), np.float32)])
        drives = drives.reshape(chunks, length, neurons)
        states = np.zeros_like(drives)
        for exact in range(chunks):
            state = np.vstack([states[exact - 1, -1] if exact else start, states[exact:-1, -1]])
            for step in range(length):
                state = self._next(state, drives[exact:, step], loop)
                if exact and step % 8 == 7 and abs(state - states[exact:, step]).max() < FORGOTTEN:
                    return states.reshape(-1, neurons)[:steps]
                states[exact:, step] = state
        return states.reshape(-1, neurons)[:steps]


@dataclass(frozen=True, eq=False)
class Readout:
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, states: np.ndarray, targets: np.ndarray, ridge: float) -> Readout:
        """Tikhonov-regularised least squares. The bias is not penalised."""
        centre, level = states.mean(axis=0, dtype=float), targets.mean(axis=0, dtype=float)
        gram, moments = ridge * np.eye(len(centre)), np.zeros((len(centre), len(level)))
        for start in range(0, len(states), BLOCK_ROWS):  # products in single precision, their sum in double
            block = states[start : start + BLOCK_ROWS] - centre.astype(np.float32)
            gram += block.T @ block
            moments += block.T @ (targets[start : start + BLOCK_ROWS] - level).astype(np.float32)
        weights = solve(gram, moments, overwrite_a=True, check_finite=False)
        return cls(weights.astype(np.float32), (level - centre @ weights).astype(np.float32))

    def __call__(self, states: np.ndarray) -> np.ndarray:
        return states @ self.weights + self.bias
