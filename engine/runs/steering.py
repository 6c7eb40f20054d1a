"""The runner's controls: what is asked of a chain, which its own thread then carries out."""

from engine.models.settings import ModelSettings
from engine.runs.history import History
from engine.runs.noting import Noting
from engine.runs.report import Report


class Steering(Noting):
    """Any thread may call the methods, which return at once, and read the attributes."""

    def __init__(self, history: History, pace: float) -> None:
        super().__init__(history)
        self.running = True
        self.pace = pace
        """The most iterations a second."""
        self.kind = ""
        self.settings = ModelSettings()
        """What the next iteration uses. Any that the model refuses are put back."""
        self.is_automatic = False
        """Whether nobody asked for the chain, or has steered it since. See `Keeper`."""
        self._steps = 0
        self._paused_by_user = self._resetting = self._forking = False

    def run(self) -> None:
        """Go on until the model settles or, if it has, until paused."""
        with self._changed:
            self.running, self._paused_by_user, self.error = True, False, None
            self.is_automatic = False
            self._changed.notify()

    def pause(self) -> None:
        """Stop after the present iteration."""
        with self._changed:
            self.running, self._paused_by_user, self.is_automatic = False, True, False

    def step(self) -> None:
        """Pause, and take one iteration."""
        with self._changed:
            self.pause()
            self._steps, self.error = self._steps + 1, None
            self._changed.notify()

    def reset(self, kind: str | None = None, settings: ModelSettings | None = None) -> None:
        """Start a new chain, of the same model and settings unless others are given."""
        with self._changed:
            self.kind, self.settings = kind or self.kind, settings or self.settings
            self._resetting, self._steps = True, 0
            self._wake()

    def fork(self) -> None:
        """Leave the saved run as it is, and go on in a copy."""
        with self._changed:
            self._forking, self.is_automatic = True, False
            self._changed.notify()

    def configure(self, **values: float | None) -> None:
        """Change live settings from the next iteration of the same chain."""
        with self._changed:
            now = (
                {name: dial.value for name, dial in self.report.dials.items()}
                if self.report
                else {}
            )
            now |= {n: value for n, value in self.settings.to_dict().items() if value is not None}
            if any(value != now.get(name) for name, value in values.items()):
                self.settings = self.settings.changed(**values)
                self._wake()

    def set_pace(self, pace: float) -> None:
        """Take at most this many iterations a second."""
        with self._changed:
            self.pace = pace
            self._changed.notify()

    def _wake(self) -> None:
        self.running, self.error, self.is_automatic = not self._paused_by_user, None, False
        self._changed.notify()

    def _hold_at(self, report: Report) -> None:
        self.running, self._resetting, self._steps = False, False, 0
        self.kind, self.settings, self.is_automatic = report.kind, report.settings, False
