"""The options of J48 that a release may be trained with."""

from harness.engine.learner import Learner
from harness.errors import InputError

# The others would keep the training rows in the model (-L), put thresholds inside a range of addresses
# (-doNotMakeSplitPointActualValue), or fail in Weka itself (-R).
_FLAGS = ("-U", "-O", "-S", "-B", "-A", "-J")
_WITH_A_VALUE = ("-M", "-C")


def release_learner(classifier: str) -> Learner:
    """Read the classifier of a release, and refuse one whose model may not be handed over."""
    learner = Learner.parse(classifier)
    if not learner.is_j48:
        raise InputError(f"A release holds a J48 tree, so {learner.short_name} cannot be released. Use J48.")
    options = iter(learner.options)
    for option in options:
        if option in _WITH_A_VALUE:
            next(options, None)
        elif option not in _FLAGS:
            raise InputError(f"A release does not take J48's {option}. Use {', '.join(_WITH_A_VALUE + _FLAGS)}.")
    return learner
