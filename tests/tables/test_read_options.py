import click
from click.testing import CliRunner

from mfdmatch.cli.options import read_options
from mfdmatch.tables import read_table


@click.command()
@click.argument("file")
@read_options
@click.option("--last", is_flag=True)
def show(file, read, last):
    click.echo(read_table(file, read).text.to_pylist()[-last])


def test_options_reach_the_reader(tmp_path):
    (tmp_path / "a.txt").write_bytes("title\nAnn ~Lee~\nZoë ~de Wit~\n".encode("mac_roman"))
    options = "--separator space --quote ~ --encoding mac_roman --no-header --skip-lines 1 --last"
    result = CliRunner().invoke(show, [str(tmp_path / "a.txt"), *options.split()])
    assert result.output == "{'column_1': 'Zoë', 'column_2': 'de Wit'}\n"
