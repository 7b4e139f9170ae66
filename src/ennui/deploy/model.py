"""An exported model: its description, and its predictions through LiteRT."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from pydantic import BaseModel, ValidationError
from scipy.special import expit, logit

from ennui.core.errors import InputError
from ennui.core.params import Hour, Options
from ennui.core.study import read_json, write_json
from ennui.core.writing import write_whole
from ennui.deploy import NO_MODEL
from ennui.deploy.inputs import Input, refuse_absent

FORMAT = 2
BATCH_ROWS = 10_000


class Rating(BaseModel):
    """The training table's key columns, and the rating that counted as positive."""

    person: str | None
    column: str | None
    time: str | None
    at_least: float
    answer: str | None
    scale: tuple[float, float] | None
    missing: list[float]


class Description(BaseModel):
    format: int = FORMAT
    subject: str
    simulated: bool
    file: str
    sha256: str
    inputs: list[Input]
    shift: float = 0  # added to the log-odds, for one person
    threshold: float
    daily_cap: int
    quiet_hours: tuple[Hour, Hour]
    rating: Rating
    # How the training table was read. Format 1 says nothing, and took UTC for the local clock.
    options: Options = Options(timezone="UTC", sentinels=[], id_case="ignore")
    new_people: dict[str, Any]  # the AUC's value, low and high, and the verdict


class ExportedModel:
    def __init__(self, description: Description, content: bytes) -> None:
        self.description, self.content = description, content
        # The default delegate announces itself on the terminal, and gains nothing at this size.
        plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        interpreter = Interpreter(model_content=content, experimental_op_resolver_type=plain)
        self.run = interpreter.get_signature_runner()

    @property
    def caveat(self) -> str:
        about = self.description
        return (
            f"Does this model beat guessing on new people? {about.new_people['verdict']}."
            + " It was trained on simulated data." * about.simulated
        )

    def empty_inputs(self, x: pd.DataFrame) -> list[str]:
        """Warnings of the features that no row has, and of the rows that have no feature."""
        names = [i.name for i in self.description.inputs if i.used and x[i.name].isna().all()]
        notes = [f"Empty throughout, so taken as typical: {', '.join(names)}"] if names else []
        if count := self.is_blank(x).sum():
            notes.append(f"Rows with none of the inputs that the model uses get 0: {count:,}")
        return notes

    def is_blank(self, x: pd.DataFrame) -> np.ndarray:
        """Which rows have none of the inputs that the model uses."""
        used = [each for each in self.description.inputs if each.used]
        return np.all([~np.isfinite(x[i.name]) | x[i.name].isin(i.missing) for i in used], axis=0)

    def probability(self, features: pd.DataFrame) -> np.ndarray:
        names = [each.name for each in self.description.inputs]
        refuse_absent(names, list(features))
        with np.errstate(over="ignore"):
            x = features[names].to_numpy(np.float32)
        parts = (np.ascontiguousarray(x[n : n + BATCH_ROWS]) for n in range(0, len(x), BATCH_ROWS))
        found = np.concatenate([[], *(self.run(features=p)["probability"][:, 0] for p in parts)])
        found[self.is_blank(features)] = 0  # as the file does itself, unless it is an early one
        return shifted(found, self.description.shift) if self.description.shift else found

    def save(self, folder: Path) -> None:
        path = folder / self.description.file
        write_whole(path, self.content)
        write_json(path.with_suffix(".json"), self.description.model_dump(mode="json"))


def shifted(probability: np.ndarray, shift: float | np.ndarray) -> np.ndarray:
    return expit(logit(probability) + shift)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def load(source: Path) -> ExportedModel:
    """From a study, a model's folder, or either of a model's two files."""
    folder = source / "reports" / "model" if (source / "params.yaml").exists() else source
    found = [source] if source.is_file() else sorted(folder.glob("[!.]*.tflite"))
    card = folder / "README.md"
    if not found and card.is_file() and NO_MODEL.encode() in card.read_bytes():
        raise InputError(f"{NO_MODEL}. {card} says why.")
    if len(found) != 1:
        raise InputError(
            f"{source} holds {len(found) or 'no'} exported models. Give one's .tflite file, or a "
            "study that `ennui run` has finished."
        )
    file, about = found[0].with_suffix(".tflite"), found[0].with_suffix(".json")
    try:
        if (stored := read_json(about))["format"] > FORMAT:
            raise InputError(f"{about} was made by a later version of ennui. Upgrade ennui.")
        description = Description.model_validate(stored)
    except InputError:
        raise
    except (FileNotFoundError, ValidationError, ValueError, KeyError, TypeError):
        raise InputError(f"{about} is missing or damaged. Copy it again with its model.") from None
    if digest(content := file.read_bytes()) != description.sha256:
        raise InputError(f"{file} is not the model that {about.name} describes. Copy both again.")
    return ExportedModel(description.model_copy(update={"file": file.name}), content)
