import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from strips_planner.classic.trace import Trace
from strips_planner.views.dot import dot


@pytest.mark.skipif(not shutil.which("dot"), reason="needs graphviz")
def test_graphviz_draws_names_as_they_are_written():
    names = ['a"];b[URL="x', "<b>&amp;</b>", "\\N\\G\\l", "ends-in\\", "{a|b}", "größe"]
    trace = Trace()
    section = trace.section(names[0])
    for name in names:
        section.add(name, after=[0])
    drawing = subprocess.run(
        ["dot", "-Tsvg"], input=dot(trace.sections).encode(), capture_output=True, check=True
    )
    texts = [text.text for text in ElementTree.fromstring(drawing.stdout).iterfind(".//{*}text")]
    assert texts == [names[0], *names]
