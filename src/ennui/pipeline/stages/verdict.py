"""Answer the four questions, as `ennui evaluate` does."""

from ennui.core.study import Study, write_csv
from ennui.data.table import Reading, Source
from ennui.evaluation.verdict.reading import evaluate_reading
from ennui.pipeline.findings import save_findings
from ennui.pipeline.model_option import custom_estimators


def run(study: Study) -> None:
    params, about = study.params, study.load_json("table/about")
    reading = Reading(
        study.load("table/rows"),
        clock=study.load("table/clock")["clock"],
        self_reported=dict.fromkeys(about["self_reported"], ""),
        sources={name: Source(**source) for name, source in about["sources"].items()},
    )
    findings = evaluate_reading(
        reading,
        groups=params.verdict.groups,
        rivals=params.verdict.rivals,
        estimators=custom_estimators(params, study.root),
        seed=params.seed,
        jobs=params.jobs,
    )
    save_findings(study, findings)
    data = "simulated" if about["simulated"] else "real"
    write_csv(study.reports / "verdicts.csv", findings.verdicts.reset_index().assign(data=data))
