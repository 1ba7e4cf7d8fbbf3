"""The manual's examples run, and its links lead somewhere. Those that need ROS are in ros/."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
STANDALONE = "planning.md", "scenarios.md"
"""The pages whose Python examples need no ROS and no other file."""

EXAMPLES = [
    pytest.param(language, code, id=f"{path.stem}-{number}")
    for path, text in sorted(PAGES.items())
    for number, (language, code) in enumerate(re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text))
    if language == "bash" or (language == "python" and path.name in STANDALONE)
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(language, code, tmp_path):
    shutil.copytree(ROOT / "config", tmp_path / "config")
    command = f'strips-planner() {{ "{sys.executable}" -m strips_planner "$@"; }}\n'
    program = (
        ["bash", "-ec", command + code] if language == "bash" else [sys.executable, "-c", code]
    )
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def anchors(text):
    titles = re.findall(r"(?m)^#+ (.*)", text)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = Path(os.path.normpath(page.parent / file)) if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(PAGES[target]), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", PAGES[ROOT / "README.md"]))
    assert listed == {path.name for path in ROOT.glob("docs/*.md")}
