"""The manual's links, commands and settings, held to the product. `served/test_manual.py` runs its examples."""

import re
import shlex
import subprocess

import pytest
import typer.main

from harness.manual import BLOCK, NOT_RUN, PAGES, ROOT, RUN, blocks, script
from journeyman.ops.cli.main import app
from journeyman.settings import ChatModel, Settings
from scripts import reference

CLI = typer.main.get_command(app)
SPAN = re.compile(r"`([^`]+)`")
# Where a shell would run it, so not as a service's, a chart's or a secret's name.
CALL = re.compile(r"(?:^|&&|')\s*(?:\w+=\S+ +)*journeyman +((?:\"[^\"]*\"|[^\n#&>'])+)", re.MULTILINE)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    """Each relative link, as its file and its anchor."""
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", SPAN.sub("", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def calls(page):
    """The words after `journeyman`. A span may leave that out, as `worker pause NAME` does."""
    blocks = [block.replace("\\\n", " ") for block in BLOCK.findall(page.read_text("utf-8"))]
    spans = [" ".join(span.split()) for span in SPAN.findall(prose(page))]
    short = [span for span in spans if re.match(r"[\w-]+ [\w-]", span) and span.split()[0] in CLI.commands]
    return [call for code in (*blocks, *spans) for call in CALL.findall(code)] + short


def unknown(words, command=CLI):
    """The commands and options that the CLI lacks. `link|unlink` names two."""
    if words and hasattr(command, "commands") and not words[0].startswith("-"):
        return [
            word
            for name in words[0].split("|")
            for word in (unknown(words[1:], command.commands[name]) if name in command.commands else [name])
        ]
    known = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
    return [name for word in words if word.startswith(("--", "[--")) for name in options(word) if name not in known]


def options(word):
    return re.findall(r"--[\w-]+", word.partition("=")[0])


def parse(words, command=CLI):
    """As the real parser does, so it also needs what is required, and values of the right kind. Nothing is run."""
    if hasattr(command, "commands") and words and words[0] in command.commands:
        return parse(words[1:], command.commands[words[0]])
    assert not hasattr(command, "commands") or command.invoke_without_command, words
    return command.make_context("journeyman", words)


@every_page
def test_links_resolve(page):
    broken = [(file, at) for file, at in links(page) if not file.exists() or (at and at not in anchors(file))]
    assert broken == []


def test_the_readme_leads_to_the_index_and_that_to_every_page():
    index = ROOT / "docs/index.md"
    assert index in {file for file, _ in links(PAGES[0])}
    assert set(PAGES[1:]) - {index} - {file for file, _ in links(index)} == set()


@every_page
def test_the_files_that_a_page_names_exist(page):
    paths = [span for span in SPAN.findall(prose(page)) if re.fullmatch(r"\w+(/\w+)+\.py", span)]
    assert [path for path in paths if not any((top / path).exists() for top in (ROOT, ROOT / "journeyman"))] == []


@every_page
def test_commands_exist(page):
    assert {call: lacking for call in calls(page) if (lacking := unknown(shlex.split(call)))} == {}


def test_each_shell_block_is_run_or_has_a_reason_not_to_be():
    listed = [script(*each) for each in (*RUN, *NOT_RUN)]
    assert sorted(listed) == sorted(block for page in PAGES for block in blocks(page, "sh"))
    assert [page.name for page in PAGES if re.search(r"```(?:bash|shell|console)", page.read_text("utf-8"))] == []


@pytest.mark.parametrize(("page", "words"), [*RUN, *NOT_RUN])
def test_a_shell_block_parses(page, words):
    block = script(page, words).replace("\\\n", " ")
    subprocess.run(["bash", "-n"], input=block, text=True, check=True)
    for call in CALL.findall(block):
        parse(shlex.split(call))
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    assert set(re.findall(r"^make ([\w-]+)", block, re.MULTILINE)) <= set(targets)


@pytest.mark.parametrize(
    "call", ["worker spawn Wren", "serve --port many", "connector choose SPACE ours", "status now"]
)
def test_a_command_with_known_words_may_still_not_parse(call):
    with pytest.raises(Exception, match=r"(?i)missing|valid integer|not one of|unexpected"):
        parse(call.split())


def test_a_wrong_command_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sh\nA=b journeyman worker pause Wren \\\n    --gently  # --not-this\nhelm install journeyman chart\n```\n"
        "Run `journeyman space\nlink|melt`, `worker fire NAME` or `journeyman status [--json] [--loud]`.",
        "utf-8",
    )
    assert {word for call in calls(page) for word in unknown(shlex.split(call))} == {
        "--gently",
        "melt",
        "fire",
        "--loud",
    }


def test_the_generated_pages_are_up_to_date():
    stale = [page.name for page, text in reference.pages().items() if page.read_text("utf-8") != text]
    assert stale == [], "Run `make reference`."


def test_the_page_of_commands_has_each_one_with_its_options():
    sections = prose(ROOT / "docs/reference/commands.md").split("\n### `journeyman ")[1:]
    listed = {re.match(r"[a-z -]+", section)[0].strip(): section for section in sections}
    assert set(listed) == set(dict(runnable(CLI)))
    for name, command in runnable(CLI):
        taken = {word for each in command.params for word in each.opts if word.startswith("--")} - {"--json", "--as"}
        assert taken <= set(re.findall(r"--[\w-]+", listed[name])), name


def runnable(group):
    for name, command in group.commands.items():
        if not hasattr(command, "commands") or command.invoke_without_command:
            yield name, command
        if hasattr(command, "commands"):
            yield from ((f"{name} {word}", below) for word, below in runnable(command))


def test_the_table_of_settings_has_each_one_and_no_other():
    section = prose(ROOT / "docs/reference/settings.md")
    listed = {name for cell in re.findall(r"^\|([^|]+)\|", section, re.MULTILINE) for name in SPAN.findall(cell)}
    assert listed == {*Settings.model_fields, *(f"chat_model.{name}" for name in ChatModel.model_fields)} - {
        "chat_model"
    }
