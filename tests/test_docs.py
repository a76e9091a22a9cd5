"""Every Python example in the README and the docs runs, and every scene among them plays."""

import re
from pathlib import Path

import pytest

from sandbox import Input, Runner

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL), 1)
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(name, tmp_path):
    code = EXAMPLES[name]
    if "(Scene):" not in code:
        exec(code, {})
        return
    file = tmp_path / "example.py"
    file.write_text(code, encoding="utf-8")
    runner = Runner(file)
    for step in range(120):
        runner.step(Input(keys=["space"] if step == 60 else []))
    runner._draw()
    assert runner.error is None


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
