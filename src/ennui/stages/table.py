"""Read and clean the input."""

from dataclasses import asdict

from ennui.core.study import Study
from ennui.data.sources import read, scale


def run(study: Study) -> None:
    data = study.params.data
    reading = read(study.root / data.path, data)
    study.save("table/rows", reading.table)
    time = reading.table["time"]
    study.save(
        "table/clock", time.mask([data.reader == "boredomapp"] * len(time)).to_frame("clock")
    )
    about = {
        "self_reported": [],
        "dates_only": bool((time == time.dt.normalize()).all()),
        "simulated": reading.simulated,
        "scale": scale(reading, data),
        "derived": reading.derived,
        "encoded": dict(reading.encoded),
        "boredomapp": data.reader == "boredomapp",
        "two_valued": reading.table["rating"].nunique() == 2,
        "removals": [asdict(removal) for removal in reading.removals],
    }
    study.save_json("table/about", about)
