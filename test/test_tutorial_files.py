import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/delivery_robot"


def test_the_tutorial_shows_each_file_of_the_example_as_it_is():
    page = (ROOT / "docs/your-robot.md").read_text()
    shown = dict(re.findall(r"(?ms)^`(\S+)`:\n\n```\w+\n(.*?)^```", page))
    kinds = {".cfg", ".pddl", ".py", ".xml", ".yaml"}
    files = [path for path in EXAMPLE.rglob("*") if path.suffix in kinds and path.stat().st_size]
    texts = {str(path.relative_to(EXAMPLE)): path.read_text() for path in files}
    del texts["delivery_robot/toy_base.py"]
    assert shown == texts
