"""The formats by name."""

from ontoforum.exports import jsonl
from ontoforum.store.post_records import FIELDS

WRITERS = {"jsonl": lambda records, output: len([output.write(line) for line in jsonl.lines(records, FIELDS)])}
