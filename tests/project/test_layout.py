"""The source keeps the shape that docs/architecture.md describes."""

import re
from collections import Counter


def test_no_two_structs_share_a_name(root):
    folders = [root / name for name in ("include", "src", "cli", "python")]
    text = "".join(path.read_text() for folder in folders for path in folder.rglob("*.[ch]"))
    names = Counter(re.findall(r"\b(?:struct|union|enum) (\w+) \{", text))
    assert len(names) > 300
    assert [name for name, count in names.items() if count > 1] == []
