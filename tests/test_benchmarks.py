"""Benchmarks reach into the package and are seldom run, so a rename can break them unnoticed."""

import pkgutil

import click
import pytest

import benchmarks

MODULES = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
BENCH_EXTRAS = {"matplotlib", "splink", "duckdb", "skrub", "string_grouper", "dedupe"}


@pytest.mark.parametrize("name", MODULES)
def test_a_benchmark_loads_and_says_what_it_does(name):
    try:
        module = pkgutil.resolve_name(f"{name}:")
    except ModuleNotFoundError as error:
        if error.name.partition(".")[0] not in BENCH_EXTRAS:
            raise
        pytest.skip(f"needs {error.name}")
    command = getattr(module, "main", None)
    assert command.help if isinstance(command, click.Command) else module.__doc__
