"""Read and clean the input."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from ennui.core.params import Data
from ennui.core.study import Study, write_csv
from ennui.data.sources import read, scale
from ennui.data.table import Reading
from ennui.data.times import dates_only


def run(study: Study) -> None:
    data = study.params.data
    reading = read(study.root / data.path, data)
    study.save("table/rows", reading.table)
    study.save("table/clock", reading.local_times.to_frame("clock"))
    key = pd.DataFrame({"label": reading.people.values(), "id": reading.people.keys()})
    write_csv(study.results / "table" / "people.csv", key)
    study.save_json("table/about", describe(reading, data))


def describe(reading: Reading, data: Data) -> dict[str, Any]:
    return {
        "simulated": reading.simulated,
        "scale": scale(reading, data),
        "derived": reading.derived,
        "encoded": dict(reading.encoded),
        "sources": {n: s.model_dump() for n, s in reading.sources.items()},
        "self_reported": list(reading.self_reported),
        "dates_only": dates_only(reading.local_times),
        "boredomapp": data.reader == "boredomapp",
        "two_valued": reading.table["rating"].nunique() == 2,
        "removals": [asdict(removal) for removal in reading.removals],
    }
