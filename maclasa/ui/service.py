"""The one way from a visitor to the model: plain data in, plain data out, and all take turns."""

import logging
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import spaces

from maclasa import options
from maclasa.errors import CheckpointError, InputError, MacLaSaError
from maclasa.model import MacLaSa
from maclasa.types import Teaching
from maclasa.ui.limits import MAX_EXAMPLES, MAX_TAUGHT, MAX_TAUGHT_CHARACTERS

log = logging.getLogger(__name__)
_GPU_SECONDS = 20

Value = dict[str, Any]
# A value so far, or the parts done and the parts in all. The last is the result.
Update = Value | tuple[int, int]
# A module's function, so that it pickles. It takes the model first, and others run when it yields.
Action = Callable[..., Iterator[Update]]


class Service:
    def __init__(self, model: MacLaSa) -> None:
        self.model = model
        self._worker = ThreadPoolExecutor(1)

        # On ZeroGPU this runs in a fork, with its arguments and updates pickled.
        @spaces.GPU(duration=_GPU_SECONDS)
        def run(action: Action, taught: object, *args: object) -> Iterator[Update]:
            updates = _guarded(model, action, taught, args)
            while (update := self._worker.submit(next, updates, None).result()) is not None:
                yield update

        self.run = run

    def result(self, action: Action, taught: object, *args: object) -> Value:
        *_, last = self.run(action, taught, *args)
        assert isinstance(last, dict)
        return last

    def warm_up(self) -> None:
        """ZeroGPU takes the weights away at launch. Elsewhere they load while the page opens."""
        if spaces.config.Config.zero_gpu:
            self.model.preload()
        else:
            self._worker.submit(list, _guarded(self.model, _preload, None, ()))


def _preload(model: MacLaSa) -> Iterator[Update]:
    model.preload()
    yield {}


def _guarded(
    model: MacLaSa, action: Action, taught: object, args: tuple[object, ...]
) -> Iterator[Update]:
    try:
        yield from action(with_taught(model, taught)[0], *args)
    except CheckpointError as error:  # The owner's to mend, and it names the server's files.
        log.error("%s", error)
        yield {"error": "A part of the model is missing or cannot be loaded. See the server's log."}
    except MacLaSaError as error:
        yield {"error": str(error)}
    except Exception as error:  # Its message may quote the visitor, so only its place is logged.
        log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        yield {"error": "Something went wrong on the server. Try again, or try other input."}


def with_taught(model: MacLaSa, taught: object) -> tuple[MacLaSa, list[Teaching]]:
    """The visitor's own copy. Their aspects come with each request."""
    if not taught:
        return model, []
    if not isinstance(taught, Mapping):
        raise InputError("Taught aspects must be a dict from names to labels to examples.")
    if len(taught) > MAX_TAUGHT:
        raise InputError(f"The limit is {MAX_TAUGHT} aspects of your own. Forget one first.")
    # Sorted, because JavaScript reorders keys that look like numbers.
    checked = {name: options.examples(taught[name], MAX_EXAMPLES) for name in sorted(taught)}
    size = sum(len(text) for each in checked.values() for texts in each.values() for text in texts)
    if size > MAX_TAUGHT_CHARACTERS:
        raise InputError(
            f"Your examples have {size:,} characters; the limit is {MAX_TAUGHT_CHARACTERS:,}."
        )
    own = model.copy()
    return own, [own.add_aspect(name, examples, warn=False) for name, examples in checked.items()]
