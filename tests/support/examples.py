"""The code blocks of the docs."""

import re

from tests.support.references import DOCS


def examples(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def example_files(page="plugins.md"):
    """Each source by the file name on its first line."""
    return {source.split()[1]: source for source in examples(page, "python")}


def example_class(name):
    module = {"__name__": name.lower()}
    exec(example_files()[f"{name.lower()}.py"], module)
    return module[name]
