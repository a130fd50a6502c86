"""The manual names only what exists."""

import re
from pathlib import Path

import click

from glycast.cli import main
from glycast.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]}


def anchors(text):
    headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page, text in PAGES.items():
        for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', text):
            file, _, anchor = link.partition("#")
            target = (page.parent / file).resolve() if file else page
            if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
                broken.append((page.name, link))
    assert broken == []


def test_commands_and_their_options_exist():
    unknown = []
    for page, text in PAGES.items():
        for line in re.findall(
            r"(?:^|`)(?:glycast|\./run) (?!test|--)([^`#\n]+)", text, re.MULTILINE
        ):
            command, words = main, line.split()
            while isinstance(command, click.Group) and words:
                command = command.commands.get(words.pop(0))
            known = {name for option in command.params for name in option.opts} if command else None
            if known is None or not {word for word in words if word.startswith("--")} <= known:
                unknown.append((page.name, line))
    assert unknown == []


def test_every_setting_is_described():
    described = PAGES[ROOT / "docs/running.md"]
    assert [n for n in Settings.model_fields if f"GLYCAST_{n.upper()}" not in described] == []
