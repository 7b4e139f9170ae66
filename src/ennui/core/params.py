"""The shape of params.yaml. The file itself says what each setting means."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from ennui.core.errors import InputError, suggest
from ennui.core.writing import write_whole

FoldCount = Annotated[int, Field(ge=2)]
Hour = Annotated[float, Field(ge=0, le=24)]
RETIRED = ["find_codes"]  # keys under `data` in a study of format 1, which do nothing


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, given: Any) -> Any:
        for name in given if isinstance(given, Mapping) else ():
            if name not in cls.model_fields:
                raise ValueError(
                    f"there is no key {name!r}. {suggest(str(name), cls.model_fields)}"
                )
        return given


class Options(Section):
    """How a table is read."""

    person: str | None = None
    rating: str | None = None
    time: str | None = None
    date: str | None = None
    timezone: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    scale: tuple[float, float] | None = None
    positive: str | None = None
    order: list[str] = []
    item: str | None = None
    wide: bool = False
    features: list[str] = []
    drop: list[str] = []
    fill_down: list[str] = []
    sentinels: list[float] = [-999]
    missing: list[str] = []
    keep: list[str] = []
    id_case: Literal["keep", "ignore"] | None = None
    copies: Literal["keep", "drop"] | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    encoding: str | None = None

    @model_validator(mode="after")
    def _scale_rises(self) -> Self:
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("the scale must give its low end first")
        return self

    def shareable(self) -> "Options":
        """Without what belongs to one file, and what may name a person."""
        private = f"{self.person}=".lower()
        lists = {
            name: [entry for entry in getattr(self, name) if not entry.lower().startswith(private)]
            for name in ("missing", "keep")
        }
        kept = set(Options.model_fields) - {"sheet", "encoding", "decimal"}
        return Options.model_validate(self.model_dump(include=kept) | lists)


class Data(Options):
    reader: Literal["boredomapp", "table", "extrasensory"]
    path: str

    @model_validator(mode="before")
    @classmethod
    def _without_retired_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            return {name: value for name, value in given.items() if name not in RETIRED}
        return given


class Folds(Section):
    rows: FoldCount
    outer: FoldCount
    inner: FoldCount
    gap_hours: Annotated[float, Field(ge=0)] = 6


class Search(Section):
    population: Annotated[int, Field(ge=4)]
    generations: PositiveInt
    distinct: NonNegativeInt
    immigrants: Annotated[float, Field(ge=0, le=1)] = 0


class Targets(Section):
    folds: FoldCount
    kernel: list[Literal["rbf", "sigmoid", "poly", "linear"]]
    degree: list[PositiveInt]
    C: list[PositiveFloat]
    gamma: list[PositiveFloat | Literal["scale", "auto"]]


class Imputation(Section):
    candidates: PositiveInt
    total_candidates: PositiveInt
    rows: Annotated[int, Field(ge=20)]
    columns: NonNegativeInt


class Selection(Section):
    candidates: PositiveInt
    rounds: PositiveInt


class Budget(Section):
    folds: Folds
    search: Search
    quadratic_rows: Annotated[int, Field(ge=50)]
    targets: Targets
    imputation: Imputation
    selection: Selection


class Mutation(Section):
    rate: Annotated[float, Field(ge=0, le=1)]
    per: Literal["child", "generation"]


class Approaches(Section):
    missing_code: float
    fence: PositiveFloat
    importance: Annotated[float, Field(ge=0)]


class Deployment(Section):
    after_answer: list[str]
    epochs: PositiveInt
    batch_size: PositiveInt
    daily_cap: NonNegativeInt
    quiet_hours: tuple[Hour, Hour]


class Verdict(Section):
    groups: dict[str, list[str]] = {}
    rivals: list[str] = []
    regressors: dict[str, dict[str, Any]] = {}


class Params(Section):
    subject: str
    credit: str
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    jobs: NonNegativeInt
    data: Data
    verdict: Verdict = Verdict()
    threshold: float
    profile: str
    profiles: dict[str, Budget]
    mutation: Mutation
    shuffle: bool
    approaches: Approaches
    models: Annotated[dict[str, dict[str, Any]], Field(min_length=1)]
    boosters: dict[str, dict[str, Any]]
    extra_chapters: list[Annotated[str, Field(pattern=r"^[\w-]+$")]]
    deployment: Deployment

    @model_validator(mode="after")
    def _profile_exists(self) -> Self:
        if self.profile not in self.profiles:
            raise ValueError(f"profile must be one of {', '.join(self.profiles)}")
        return self

    @property
    def budget(self) -> Budget:
        return self.profiles[self.profile]

    @property
    def all_models(self) -> list[str]:
        return [*self.models, *self.boosters]

    def entry(self, model: str) -> dict[str, Any]:
        """What stands under a model's name: a family's fixed settings, or a user's estimator."""
        return (self.models | self.boosters)[model]


def read_yaml(path: Path) -> Any:
    """The document with its comments, so that it can be changed and written back."""
    try:
        return YAML().load(path)
    except YAMLError as error:
        problem, mark = getattr(error, "problem", error), getattr(error, "problem_mark", None)
        where = f" in line {mark.line + 1}" if mark else ""
        raise InputError(f"Mend {path.name}, which is not valid YAML{where}: {problem}.") from None


def yaml_bytes(document: Any) -> bytes:
    text = io.BytesIO()
    YAML().dump(document, text)
    return text.getvalue()


def write_yaml(path: Path, document: Any) -> None:
    write_whole(path, yaml_bytes(document))


S = TypeVar("S", bound=Section)


def validate(document: Any) -> Params:
    return validate_as(Params, document, "params.yaml")


def validate_as(kind: type[S], document: Any, source: str) -> S:
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        faults = [
            ": ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
            for fault in error.errors()
        ]
        raise InputError(
            f"Mend {source}: {'; '.join(faults)}" + "." * (faults[-1][-1] not in ".?")
        ) from None
