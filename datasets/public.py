"""The MFD paper's three public datasets, fetched from their publishers and put in the folder layout."""

import csv
import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import airportsdata
import click
import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from datasets import noise
from datasets.layout import Dataset

_SITE = "https://raw.githubusercontent.com"
_FLIGHT_COLUMNS = ["source", "flight", "sched_dep", "act_dep", "dep_gate", "sched_arr", "act_arr", "arr_gate"]
_STOCK_COLUMNS = ["Symbol", "Name", "LastSale", "MarketCap", "IPOyear", "Sector", "Industry"]
_STOCK_YEARS = ["2013", "2015", "2017"]


@dataclass(frozen=True)
class Source:
    name: str  # in a local folder
    path: str  # on the site
    sha256: str

    def read(self, folder: Path | None) -> bytes:
        place = f"{_SITE}/{self.path}" if folder is None else str(folder / self.name)
        try:
            with urlopen(place, timeout=60) if folder is None else open(place, "rb") as file:
                content: bytes = file.read()
        except OSError as error:
            raise click.UsageError(
                f"cannot read {place}: {error}. Save the file as {self.name} in a folder, and name that with --upstream"
            ) from None
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise click.UsageError(f"{place} is not the published file: its SHA-256 should be {self.sha256}")
        return content


def _read(content: bytes, **options: object) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False, encoding="latin-1", **options).fillna("")


def _minute_of_day(times: pd.Series) -> pd.Series:
    parts = times.str.lower().str.extract(r"(?<![-+\d])(?P<hour>\d\d?):(?P<minute>\d\d)\s*(?P<half>[ap])?")
    hour = parts["hour"].astype(float)
    hour = hour.where(parts["half"].isna(), hour % 12 + 12 * (parts["half"] == "p"))
    return 60 * hour + parts["minute"].astype(float)


def _actual_else_scheduled(actual: pd.Series, scheduled: pd.Series) -> pd.Series:
    return actual.where(_minute_of_day(actual).notna(), scheduled).str.strip()


def _misspelt_cities(airports: pd.Series, rng: np.random.Generator) -> pd.Series:
    known = {code: airport["city"] or code for code, airport in airportsdata.load("IATA").items()}
    cities = airports.map(known).fillna(airports).str.normalize("NFKD").str.replace(r"[^ -~]", "", regex=True)
    fate = rng.random(len(cities))
    misspelt = noise.typos(noise.text(list(cities)), 1.0 * (fate < 0.25), rng).to_pandas()
    return misspelt.where(fate < 0.85, [city[: rng.integers(3, 6)].strip() for city in cities])


def flights(files: list[bytes], rng: np.random.Generator) -> Dataset:
    """The columns of the paper's Table 1. An entity is a published flight code; the typos are ours."""
    day = _read(files[0], sep="\t", names=_FLIGHT_COLUMNS, quoting=csv.QUOTE_NONE, index_col=False)
    route = day["flight"].str.split("-", expand=True)
    leaves, arrives = (_actual_else_scheduled(day[f"act_{end}"], day[f"sched_{end}"]) for end in ("dep", "arr"))
    place = (
        day["arr_gate"].str.strip().str.extract(r"^(?P<terminal>.*Term.*?(?= - |$))?(?: - )?(?P<gate>.*)").fillna("")
    )
    # A short flight west lands before it left, by the local clocks.
    minutes = (_minute_of_day(arrives) - _minute_of_day(leaves) + 240) % 1440 - 240
    table = {
        "SRC": day["source"],
        "FLIGHT": noise.typos(noise.text(list(day["flight"])), 0.6, rng).to_pandas(),
        "DEP_CTY": _misspelt_cities(route[2], rng),
        "DEST_CTY": _misspelt_cities(route[3], rng),
        "DUR": minutes.astype("Int64").astype("string").fillna(""),
        "DEP_TM": leaves,
        "ARR_TM": arrives,
        "TERM": place["terminal"],
        "GATE": place["gate"],
    }
    return Dataset([pd.DataFrame(table)], [pd.factorize(day["flight"])[0]])


def restaurants(files: list[bytes], rng: np.random.Generator) -> Dataset:
    """Fodor's and Zagat's guides in one table, without the two columns that give the answer away."""
    guides = _read(files[0], quotechar="'", escapechar="\\").apply(lambda column: column.str.strip())
    return Dataset([guides.drop(columns=["id", "class"])], [pd.factorize(guides["class"])[0]])


def stocks(files: list[bytes], rng: np.random.Generator) -> Dataset:
    """Three years' lists. Rows are one company if they share a ticker (withheld), or a name within one list."""
    lists = [_read(content).rename(columns={"industry": "Industry"})[_STOCK_COLUMNS] for content in files]
    rows = pd.concat([table.assign(Year=year) for table, year in zip(lists, _STOCK_YEARS, strict=True)])
    rows = rows.reset_index(drop=True).apply(lambda column: column.str.strip())
    ticker, name = pd.factorize(rows["Symbol"])[0], len(rows) + pd.factorize(rows["Year"] + rows["Name"])[0]
    links = coo_array((np.ones(len(rows)), (ticker, name)), shape=(2 * len(rows),) * 2)
    return Dataset([rows.drop(columns="Symbol")], [connected_components(links, directed=False)[1][ticker]])


PUBLIC: dict[str, tuple[Callable[[list[bytes], np.random.Generator], Dataset], list[Source]]] = {
    "flights": (
        flights,
        [
            Source(
                "2011-12-01-data.txt",
                "loimisu/Metric_Function_Dependencies/7e3a19e925915fceb6c873d233279dcdb7026bc7/"
                "clean_flight/2011-12-01-data.txt",
                "8ac316259d9bbbd334f53ff14c1de405bc4f684ca24ed035bb4b32f8e7e176a6",
            )
        ],
    ),
    "restaurants": (
        restaurants,
        [
            Source(
                "fz.csv",
                "chu-data-lab/zeroer/4c1ea6acd2c214b32b2e52cca9b8d50afc180220/datasets/fodors_zagats_single/fz.csv",
                "20ff6f21c2bb98aea78ad29e7e901d8c62b938d6c5267fb2c3ed844a0628a915",
            )
        ],
    ),
    "stocks": (
        stocks,
        [
            Source(
                "companylist_2013.csv",
                "YingChen/Stock-Analysis-Tool/55a79cad00bfec11ff5c7260707f4e55ae80fdb3/companylist.csv",
                "264f3157a824f2623a33352030180ad197404504317654fec82f1080306eaabc",
            ),
            Source(
                "companylist_2015.csv",
                "abmorton/stockhawk/b5f4d188a8f9420898f2390b01741c87a17ebbbd/companylist.csv",
                "dd69ad92824f8fb6da5426265ebb3df729cd11d3641123ba8bd68c9e40ef81c0",
            ),
            Source(
                "companylist_2017.csv",
                "Alex-Oiko/YahooFinanceCrawl/f8b432e66ea63ec6444efbcd64ecaf7b04ef66c6/companylist.csv",
                "da592732ae8451e996512670fcfd7ffa8869d2033355f2839afb82115c2c691e",
            ),
        ],
    ),
}


@click.command()
@click.argument("name", type=click.Choice(list(PUBLIC)))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--upstream",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Read the published files from this folder, and download nothing.",
)
def main(name: str, folder: Path, upstream: Path | None) -> None:
    """Download one of the MFD paper's datasets, verify it, and write records.csv and truth.csv to FOLDER."""
    prepare, sources = PUBLIC[name]
    rng = np.random.default_rng(0)
    prepare([source.read(upstream) for source in sources], rng).shuffled(rng).write(folder)


if __name__ == "__main__":
    main()
