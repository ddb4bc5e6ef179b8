"""An Optuna study for samplers and callbacks to look at. The store has the lasting one."""

import optuna
from optuna.samplers import BaseSampler
from optuna.storages import InMemoryStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial


class StudyInMemory(optuna.Study):
    """It maximises, logs nothing, and can be stopped although `optimize` is not what drives it."""

    def __init__(self, name: str, sampler: BaseSampler | None = None) -> None:
        storage, verbosity = InMemoryStorage(), optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        storage.create_new_study([StudyDirection.MAXIMIZE], name)
        optuna.logging.set_verbosity(verbosity)
        super().__init__(name, storage, sampler)
        self.stopped, self._added = False, 0

    def stop(self) -> None:
        self.stopped = True

    def add_numbered(self, trial: FrozenTrial) -> int:
        """Add a finished trial to a study that has only such trials, and return its number."""
        self.add_trial(trial)
        self._added += 1
        return self._added - 1
