from click.testing import CliRunner

from ontoforum.cli import main


def command(name, folder, *options, **more):
    """A command's result, from this process."""
    return CliRunner().invoke(main, [name, "--dir", str(folder), *map(str, options)], catch_exceptions=False, **more)


def export(folder, format_name, *options):
    result = command("export", folder, "--format", format_name, *options)
    assert result.exit_code == 0, result.output
    return result
