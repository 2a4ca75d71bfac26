import click
import pytest
from click.testing import CliRunner

from ontoforum.cli import Commands, main
from tests.commands import run


@pytest.mark.parametrize("width", [80, 200])
def test_the_list_of_commands_says_what_their_own_help_says(width, monkeypatch):
    listed = CliRunner().invoke(main, ["--help"], terminal_width=width).output
    monkeypatch.delattr(Commands, "format_commands")
    assert Commands.format_commands is click.Group.format_commands
    assert listed == CliRunner().invoke(main, ["--help"], terminal_width=width).output
    assert "Find posts by their words" in listed


def test_help_loads_no_heavy_library():
    code = "import sys; from ontoforum.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = run("-c", code).stdout.split()
    assert "ontoforum.cli" in words
    assert {"flask", "scrapy", "sqlalchemy"}.isdisjoint(words)
