"""The recipe of the generated demo, which lets the whole pipeline run where there is no data."""

from functools import partial

from harness.datasets.generated import generated_demo
from harness.datasets.recipe import Recipe

_WEEKS = 4

GENERATED_DEMO = Recipe(
    name="generated-demo",
    title="Generated demo traffic",
    role="generated",
    generate=partial(generated_demo, weeks=_WEEKS),
    weeks=_WEEKS,
    cross_validated=True,
    ports=["port"],
)
