"""The manual's commands parse and its links resolve. No command is run."""

import re
import shlex
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from chois_scene.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(app).commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def code_lines(page):
    pieces = [token.content for token in tokens(page) if token.type in ("code_block", "fence", "code_inline")]
    return [line.strip() for piece in pieces for line in piece.replace("\\\n", " ").splitlines()]


def commands(page):
    """What follows the program's name, also under `torchrun` or after a variable."""
    found = (re.match(r"(?:(?:\w+=\S+ )*chois-scene|.* -m chois_scene) (.+)", line) for line in code_lines(page))
    return [shlex.split(match[1], comments=True) for match in found if match]


def parse(words):
    COMMANDS[words[0]].make_context(words[0], words[1:])


def anchors(page):
    headings = [text.content for opening, text in pairwise(tokens(page)) if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    return [target.partition("#")[::2] for target in targets if target and "://" not in target]


@each_page
def test_its_commands_parse(page):
    for words in commands(page):
        parse(words)


@pytest.mark.parametrize("line", ["run words --sead 1", "export lamp", "parse two words", "batch jobs.csv --out"])
def test_a_wrong_command_would_not_parse(line):
    with pytest.raises(Exception, match=r"No such option|Missing|extra argument|requires an argument"):
        parse(line.split())


def test_every_command_is_shown():
    assert {words[0] for page in PAGES for words in commands(page)} == set(COMMANDS)


@each_page
def test_its_scripts_targets_and_extras_exist(page):
    code = "\n".join(code_lines(page))
    scripts = re.findall(r"\b(?:benchmarks|examples|scripts)/[a-z\d_]+\.\w+", code)
    assert not [script for script in scripts if not (ROOT / script).exists()]

    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text())
    assert set(" ".join(re.findall(r"(?m)^make ([a-z -]+)", code)).split()) <= set(targets)

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert {name for names in re.findall(r"'\.\[(.+?)\]'", code) for name in names.split(",")} <= set(extras)


@each_page
def test_the_source_files_that_it_names_exist(page):
    named = [line for line in code_lines(page) if re.fullmatch(r"([a-z_]+/)+[a-z_]+\.py", line)]
    assert not [name for name in named if not any((ROOT / base / name).exists() for base in (".", "src/chois_scene"))]


@each_page
def test_its_links_resolve(page):
    for file, anchor in links(page):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert {ROOT / file for file, _ in links(PAGES[0])} >= set(PAGES[1:])
