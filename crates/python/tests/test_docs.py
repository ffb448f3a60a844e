import doctest
from pathlib import Path

import pytest

import hedgerow as hr


@pytest.mark.parametrize("page", ["docs/python.md", "docs/combining.md", "crates/python/README.md"])
def test_the_examples_of_the_guide(page):
    guide = (Path(__file__).parents[3] / page).read_text(encoding="utf-8")
    # doctest would take a closing fence for expected output.
    examples = doctest.DocTestParser().get_doctest(guide.replace("```", ""), {}, "guide", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0
    assert failed == 0


def test_everything_public_has_a_docstring():
    things = [getattr(module, name) for module in (hr, hr.bounds) for name in module.__all__]
    assert [thing for thing in things if callable(thing) and not thing.__doc__] == []
