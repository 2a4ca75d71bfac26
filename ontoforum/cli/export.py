"""ontoforum export"""

import gzip
import sys
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext, suppress
from os.path import realpath
from pathlib import Path
from typing import Any

import click

from ontoforum.cli.support.common import dir_option, printable
from ontoforum.cli.support.filters import filter_options
from ontoforum.errors import UserError
from ontoforum.exports import spreadsheet
from ontoforum.exports.formats import FORMATS
from ontoforum.exports.manifest import STANDARD_OUTPUT, Checksummed, checksums_in, manifest_of
from ontoforum.exports.output import MANIFEST, opened, opened_folder
from ontoforum.exports.source import ExportSource, fields_named
from ontoforum.pseudonyms import report
from ontoforum.pseudonyms.keys import KEY_FILE, load_key
from ontoforum.pseudonyms.lists import HIDE_FILE, KEEP_FILE, WordLists
from ontoforum.pseudonyms.posts import MODES, STRICT, Pseudonyms
from ontoforum.query.parser import parse_query
from ontoforum.store.database import FILE_NAME, Store
from ontoforum.store.reports.export import Selected, Selection
from ontoforum.store.search.filters import Filters

_PATH = click.Path(path_type=Path, readable=False)
_COUNT_NOTES = {
    "deleted_posts_left_out": "Left out, as the forum has deleted them: {} post{s}. Add --include-deleted.",
    "members_only_posts_left_out": "Posts that were left out, being fetched while signed in: {}. "
    "Add --include-members-only.",
    "posts_without_page": "Stored posts that this archive lacks: {}. Their pages were forgotten, replaced by newer "
    "ones or never cached. The formats jsonl, website and mbox have them, with --include-deleted.",
    "redacted_pages": "Pages from which forgotten posts were cut out: {}.",
    "threads_cut_short": "Threads that are marked as cut short: {}.",
    "undated_posts": "Posts that are not counted, having no month: {}.",
}


@click.command()
@click.option("--format", "format_name", type=click.Choice(list(FORMATS)), default="jsonl", show_default=True)
@click.option(
    "-o",
    "--output",
    "path",
    type=_PATH,
    help="The file or folder to write, instead of standard output. It is replaced only when the export is complete.",
)
@click.option("--fields", metavar="A,B", help="Only these columns, in this order.")
@click.option("--query", metavar="QUERY", help="Only posts that 'ontoforum search' finds for this.")
@filter_options
@click.option(
    "--changed-since", metavar="RUN", help="Only what this run, or 'last', and later ones changed or deleted."
)
@click.option("--include-deleted", is_flag=True, help="Also the posts that the forum no longer shows.")
@click.option("--include-members-only", is_flag=True, help="In a website, also the posts fetched while signed in.")
@click.option(
    "--pseudonymize",
    type=click.Choice(MODES),
    is_flag=False,
    flag_value=STRICT,
    help="Replace names, contacts and permalinks in any text. With authors, only the names that a post gives as such.",
)
@click.option("--keep-words", type=_PATH, multiple=True, help="With pseudonyms: a file of words never to replace.")
@click.option("--hide-names", type=_PATH, multiple=True, help="With pseudonyms: a file of further names to replace.")
@click.option("--replacements", type=_PATH, help="With pseudonyms: list what was replaced in this private CSV file.")
@click.option("--manifest", type=_PATH, help="Also describe the export and the runs behind it in this JSON file.")
@dir_option
def export(
    format_name: str,
    path: Path | None,
    fields: str | None,
    query: str | None,
    changed_since: str | None,
    include_deleted: bool,
    include_members_only: bool,
    pseudonymize: str | None,
    keep_words: tuple[Path, ...],
    hide_names: tuple[Path, ...],
    replacements: Path | None,
    manifest: Path | None,
    folder: Path,
    **filters: Any,
) -> None:
    """Write out the stored posts, thread by thread, or the cached pages."""
    path = None if path is None or str(path) == "-" else path.expanduser()
    manifest, replacements = (it and it.expanduser() for it in (manifest, replacements))
    if not pseudonymize and (keep_words or hide_names or replacements):
        raise UserError("--keep-words, --hide-names and --replacements go with pseudonyms. Add --pseudonymize.")
    _check_options(format_name, path, fields, bool(pseudonymize))
    parsed = None if query is None else parse_query(query)
    with_members_only = include_members_only or not FORMATS[format_name].is_public
    selection = Selection(Filters(**filters), parsed, include_deleted, changed_since, with_members_only)
    with suppress(BrokenPipeError), Store(folder) as store, store.reading() as connection:
        _check_places(store.folder, path, [manifest, replacements], [*keep_words, *hide_names])
        source = ExportSource(Selected(connection, selection))
        if fields is not None:
            source.fields = fields_named(fields)
        if pseudonymize:
            lists = WordLists.read(store.folder, keep_words, hide_names)
            source.pseudonyms = Pseudonyms(load_key(store.folder), pseudonymize, lists)
        options = {"format": format_name, "fields": fields, "query": query, **filters, "pseudonymize": pseudonymize}
        options |= {"changed_since": source.selected.first_run, "include_deleted": include_deleted}
        options |= {"include_members_only": include_members_only}
        source.count_omissions(FORMATS[format_name].is_raw)
        with opened(replacements, is_private=True) if replacements else nullcontext() as private:
            _write(source, options, path, manifest)
            if private and source.pseudonyms:
                private.writelines(spreadsheet.lines(report.replacements(source.pseudonyms), report.COLUMNS))
        _report(source, FORMATS[format_name].unit, path)
        for note in _notes(source, format_name):
            click.echo(note, err=True)


def _write(source: ExportSource, options: dict[str, Any], path: Path | None, manifest: Path | None) -> None:
    form = FORMATS[options["format"]]
    write = form.writer()
    with ExitStack() as outputs:
        described = manifest and outputs.enter_context(opened(manifest))  # first, so that a bad path costs no time
        if form.is_folder and path:
            draft = outputs.enter_context(opened_folder(path))
            write(source, draft)
            files = checksums_in(draft)
            (draft / MANIFEST).write_bytes(manifest_of(source, options, files))
        else:
            checked = Checksummed(outputs.enter_context(opened(path)))
            source.is_gzipped = bool(path and path.suffix == ".gz")
            is_packed = source.is_gzipped and not form.is_raw
            # With no time in its header, the same export has the same checksum.
            with gzip.GzipFile("", "wb", 6, checked, mtime=0) if is_packed else checked as output:
                write(source, output)
            files = {path.name if path else STANDARD_OUTPUT: checked.sha256.hexdigest()}
        if described:
            described.write(manifest_of(source, options, files))


def _check_options(format_name: str, path: Path | None, fields: str | None, pseudonymize: bool) -> None:
    form = FORMATS[format_name]
    if pseudonymize and form.is_raw:
        others = ", ".join(name for name, other in FORMATS.items() if not other.is_raw)
        raise UserError(
            f"The {format_name} format holds raw pages, which show every name. Pseudonymize one of: {others}."
        )
    if fields is not None and not form.has_columns:
        raise UserError(f"The {format_name} format has no columns to pick. Use --fields with jsonl, csv or parquet.")
    if path is None and form.is_folder:
        raise UserError(f"The {format_name} format is a folder. Name it with -o FOLDER.")
    if path is None and form.is_binary and sys.stdout.isatty():
        raise UserError(f"The {format_name} format is not for a terminal. Name a file with -o FILE.")


def _check_places(folder: Path, path: Path | None, asides: list[Path | None], lists: list[Path]) -> None:
    """Refuse to write over the store or an input, or one output over another."""
    own = {realpath(folder / FILE_NAME) + suffix for suffix in ("", "-wal", "-shm")}
    own |= {realpath(folder / name) for name in (KEY_FILE, KEEP_FILE, HIDE_FILE)}
    taken = {realpath(it.expanduser()) for it in lists}
    for place in filter(None, (path, *asides)):
        if realpath(place) in own:
            raise UserError(f"{place} is part of the store itself. Name another file.")
        if path and place is not path and Path(realpath(place)).is_relative_to(realpath(path)):
            raise UserError(f"{place} would be replaced with the export. Name a file outside {path}.")
        if realpath(place) in taken:
            raise UserError(f"{place} is named twice, and would be written over. Name another file.")
        taken.add(realpath(place))


def _notes(source: ExportSource, format_name: str) -> Iterator[str]:
    if (pseudonyms := source.pseudonyms) and FORMATS[format_name].unit == "post":
        if pseudonyms.is_strict:
            replaced = (f"{count:,} {kind.replace('_', ' ')}" for kind, count in pseudonyms.replaced().items())
            yield f"Replaced: {', '.join(replaced)}. To see them, add --replacements FILE."
        if pseudonyms.is_strict and (left := pseudonyms.names_left_out()):
            yield f'Members whose names stay in running text, being like "X", "42" or "the": {left:,}.'
        if kept := list(report.subject_words(pseudonyms)):
            yield printable(
                f"Accounts whose names stay in running text, being the forum's subject: {', '.join(kept)}. "
                "If one is a person, list it in --hide-names FILE."
            )
    for name, note in _COUNT_NOTES.items():
        if count := source.counts[name]:
            yield note.format(f"{count:,}", s="s" * (count > 1))
    if format_name == "trends" and not source.counts["rows"]:
        yield "Trends need dated posts that hold a concept. Crawl with an ontology or keywords first."
    elif format_name == "trends" and any(it["recall_sample"] for it in source.selected.topics(source.forum_ids)):
        yield "all_posts lacks the threads that the crawl skipped. For shares of a whole forum, crawl with --recall 1."


def _report(source: ExportSource, unit: str, path: Path | None) -> None:
    count = source.counts[f"{unit}s"]
    if path:
        files = f" and {held:,} file{'s' * (held != 1)}" if (held := source.counts["files"]) else ""
        click.echo(f"Wrote {count:,} {unit}{'s' * (count != 1)}{files} to {path}.", err=True)
    elif not count:
        click.echo(f"No {unit}s match.", err=True)
    if private := source.counts["members_only_posts"]:
        click.echo(f"Posts that were fetched while signed in: {private:,}. Publish them only with consent.", err=True)
    if private := source.counts["members_only_pages"]:
        click.echo(f"Pages that were fetched while signed in: {private:,}. They show your account.", err=True)
    if cut := source.counts["cut_cells"]:
        click.echo(f"Cells cut to the length that Excel allows: {cut:,}. jsonl and parquet hold them whole.", err=True)
