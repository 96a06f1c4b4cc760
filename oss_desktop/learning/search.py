"""Random search over hyperparameters, within a budget, that can be resumed and shared between PCs."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
lazy import optuna
lazy from sqlalchemy.exc import SQLAlchemyError

from oss_desktop.sdk import Progress, Refusal, quietly


class Range(NamedTuple):
    """Drawn uniformly, or uniformly in its logarithm. Whole bounds give whole values."""

    low: float
    high: float
    log: bool = False


class Trial(NamedTuple):
    values: dict[str, float]
    error: float


@dataclass(frozen=True)
class Search:
    """`trials` counts those that are already in `storage`; `seconds` is for this run alone.

    `storage` is a SQLite or PostgreSQL URL. Searches of one `name` there are one search.
    """

    name: str
    space: Mapping[str, Range]
    trials: int
    seconds: float = math.inf
    seed: int = 0
    storage: str | None = None

    def run(self, error_of: Callable[[dict[str, float]], float], progress: Progress = quietly) -> list[Trial]:
        """The finished trials, oldest first; at least one. An error that is not finite counts as infinite."""
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        deadline = time.monotonic() + self.seconds
        with _opened(self.storage) as storage:
            study = optuna.create_study(study_name=self.name, storage=storage, load_if_exists=True)
            while True:
                done = study.get_trials(deepcopy=False, states=[optuna.trial.TrialState.COMPLETE])
                if done and (len(done) >= self.trials or time.monotonic() >= deadline):
                    return [Trial(dict(trial.params), trial.value) for trial in done]
                progress(len(done) / self.trials, f"Trial {len(done) + 1} of {self.trials}")
                trial = study.ask()
                # Seeded by the trial's number, so that neither a resumed run nor another PC repeats one.
                seed = np.random.default_rng([self.seed, trial.number]).integers(2**32)
                study.sampler = optuna.samplers.RandomSampler(int(seed))
                error = error_of({name: _drawn(trial, name, its) for name, its in self.space.items()})
                study.tell(trial, error if math.isfinite(error) else math.inf)


def best(trials: list[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.error)


def study_name(label: str, *parts: object) -> str:
    """A name that is the same wherever the data and the options are. Parts are arrays, or have a `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        content = part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()
        digest.update(hashlib.sha256(content).digest())
    return f"{label}-{digest.hexdigest()[:16]}"


def _drawn(trial: Any, name: str, bounds: Range) -> float:
    whole = isinstance(bounds.low, int) and isinstance(bounds.high, int)
    return (trial.suggest_int if whole else trial.suggest_float)(
        name, bounds.low, bounds.high, log=bounds.log
    )


@contextmanager
def _opened(url: str | None) -> Iterator[Any]:
    """Optuna's storage. A refusal never repeats the URL, which may hold a password."""
    if url is None:
        yield None
        return
    if not url.startswith(("sqlite:///", "postgresql://", "postgresql+psycopg://")):
        raise Refusal("The search's database must begin with sqlite:/// or postgresql://. Correct its URL.")
    unusable = Refusal(
        "The search's database cannot be used. Check its URL, and that its server or folder is there."
    )
    try:
        storage = optuna.storages.RDBStorage(url.replace("postgresql://", "postgresql+psycopg://", 1))
    except SQLAlchemyError, ValueError:
        raise unusable from None
    try:
        yield storage
    except SQLAlchemyError, optuna.exceptions.StorageInternalError:
        raise unusable from None
    finally:
        storage.remove_session()
        storage.engine.dispose()
