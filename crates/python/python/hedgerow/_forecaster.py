"""What a model of your own needs, to be a member of `auto`."""

from typing import Protocol

from numpy.typing import ArrayLike

from ._arrays import Floats


class Forecaster(Protocol):
    """A model that guesses each component's next loss, for `Learner(..., forecasters=[...])`.

    It goes by its attribute `name`, or else by that of its class. However wrong it is, the learner
    keeps its guarantee.
    """

    def observe(self, losses: Floats, /) -> None:
        """Takes in a round's losses, one for each component."""

    def forecast(self) -> ArrayLike:
        """A finite guess for each component. It is asked when the round first needs it."""
