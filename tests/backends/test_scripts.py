from pathlib import Path

import pytest

from django_browser_ops.backends import scripts

NAMES = sorted(path.stem for path in Path(scripts.__file__).parent.glob("*.js"))


@pytest.mark.parametrize("name", NAMES)
def test_no_string_spans_lines_that_are_stripped(name):
    for line in scripts.source(name).split("\n"):
        assert line.count("`") % 2 == 0
        assert not line.endswith("\\")
