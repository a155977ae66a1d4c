"""A file read in pieces has the cells that it has when read whole."""

import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mfdmatch.distributed.pieces import cut_files, open_piece
from mfdmatch.distributed.sizes import Sizes
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import ReadOptions, read_table, stack

SMALL = Sizes(rows=70, bytes=1500, whole_file_bytes=4000)


def in_pieces(path, **options):
    return [open_piece(piece) for piece in cut_files(str(path), ReadOptions(**options), SMALL)]


def lines(template, count=400):
    return "".join(template.format(at) for at in range(count))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("name,note\n" + lines('Ann {},"one\ntwo, ""three""\n\nfour"\n'), {}),
        ("\ufeffExported by the clerk\n\nname;size\r\n" + lines("Zoë;{}\r\n\r\n"), {}),
        ('name,note\npipe,5" wide\n' + lines("nail,size {}\n") + "last,no line end", {}),
        (lines("{},some words\n"), {"header": False}),
        ("name\n" + lines("René {}\n"), {"encoding": "cp1252"}),
    ],
    ids=["quoted line ends", "titles", "stray quote", "no header", "cp1252"],
)
def test_text_is_cut_between_records(tmp_path, text, options):
    path = tmp_path / "in.csv"
    path.write_bytes(text.encode(options.get("encoding", "utf-8")))
    pieces, whole = in_pieces(path, **options), read_table(path, ReadOptions(**options))
    assert len(pieces) > 2
    assert stack(pieces).equals(whole.cells)
    assert sum(piece.skipped_lines for piece in pieces) == whole.skipped_lines


def test_a_bad_row_is_named_by_its_line_in_the_file(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n" + lines("x,number {}\n") + "1,2,3\n" + lines("y,number {}\n"))
    with pytest.raises(MfdmatchError, match="line 402: 3 cells"):
        in_pieces(tmp_path / "in.csv")


@pytest.mark.parametrize("group", [30, 1000])
def test_parquet_is_cut_within_and_across_row_groups(tmp_path, group):
    (tmp_path / "year=2020").mkdir()
    pq.write_table(pa.table({"n": range(400), "s": ["a", None] * 200}), tmp_path / "year=2020/0.parquet", group)
    pieces = in_pieces(tmp_path)
    assert max(piece.cells.num_rows for piece in pieces) <= SMALL.rows
    assert stack(pieces).equals(read_table(tmp_path).cells)


def test_what_workers_cannot_read_is_refused(tmp_path):
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(("a\n" + lines("{}\n", 3000)).encode()))
    for name, words in [("in.csv.gz", "too large for one worker"), ("no.csv", "no such file"), ("*.tsv", "no file")]:
        with pytest.raises(MfdmatchError, match=words):
            in_pieces(tmp_path / name)
    with pytest.raises(MfdmatchError, match="standard input"):
        in_pieces("-")
