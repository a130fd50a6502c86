"""The manual's pages, and what their Markdown says about each block. See CONTRIBUTING.md."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
_NOTE = re.compile(r"<!-- (given|check|tested by|not run): (.+?) -->", re.DOTALL)
_REQUEST = re.compile(r"json (POST|PUT|PATCH|DELETE) (\S+)")
# Benchmarks take minutes of an idle machine, and the tests cannot run themselves. test_names.py
# starts each benchmark as far as its options, and finds each test.
_MEASURES_OR_TESTS = re.compile(r"(\w+=\S+ )*(python (-m )?benchmarks|\./run test)\b")
_OUTPUTS = ("text output", "json answer", "json shape")


@dataclass
class Block:
    place: str
    kind: str
    text: str
    notes: dict[str, str]
    output: "Block | None" = field(default=None, repr=False)

    @property
    def file_name(self):
        return self.kind.partition(" file=")[2]

    @property
    def is_excused(self):
        return self.script == "" or "tested by" in self.notes or "not run" in self.notes

    @property
    def commands(self):
        lines = self.text.replace("\\\n", "").splitlines() if self.kind == "sh" else []
        return [line for line in lines if line]

    @property
    def script(self):
        """What a reader would type, or None if the block is neither a command nor a request."""
        if request := _REQUEST.fullmatch(self.kind):
            url = f'"$GLYCAST{request[2].replace("{p}", "/v1/patients/me")}"'
            curl = f'curl -X {request[1]} -H "Authorization: Bearer $TOKEN" --json @- {url}'
            return f"{curl} <<END\n{self.text}END\n"
        if self.kind == "python":
            return f"python - <<'END'\n{self.text}END\n"
        lines = [f"{line}\n" for line in self.commands if not _MEASURES_OR_TESTS.match(line)]
        return "".join(lines) if self.kind == "sh" else None


class Page:
    def __init__(self, name, text):
        self.name, self.text, self.blocks, self.spans = name, text, [], []
        notes = {}
        for token in MarkdownIt().enable("table").parse(text):
            if token.type == "html_block":
                notes |= dict(_NOTE.findall(token.content))
            elif token.type in ("fence", "code_block"):
                self._add(Block(f"{name}:{token.map[0] + 1}", token.info, token.content, notes))
                notes = {}
            self.spans += [c.content for c in token.children or () if c.type == "code_inline"]

    def _add(self, block):
        if block.kind in _OUTPUTS and self.blocks and not self.blocks[-1].output:
            self.blocks[-1].output = block
        else:
            self.blocks.append(block)

    @property
    def blocks_to_run(self):
        return [block for block in self.blocks if block.script and not block.is_excused]

    @property
    def code(self):
        """Every line of its commands, run or not, and every span of code in its sentences."""
        return [*(line for block in self.blocks for line in block.commands), *self.spans]


PAGES = [
    Page(str(file.relative_to(ROOT)), file.read_text())
    for file in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
]
every_page = {"argvalues": PAGES, "ids": [page.name for page in PAGES]}
