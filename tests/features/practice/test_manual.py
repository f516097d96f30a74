import re
from pathlib import Path

MANUAL = Path(__file__).parents[3] / "docs" / "practice-server.md"


def test_the_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1], {})
    assert "fall sand 3 70 3" in capsys.readouterr().out
