"""The verdict's findings, to and from results/verdict."""

from dataclasses import asdict

from ennui.core.study import Study
from ennui.evaluation.verdict.findings import Findings
from ennui.evaluation.verdict.people import Spread
from ennui.evaluation.verdict.plan import Plan

# Each table, and the name of its index if it has one.
TABLES = {"verdicts": "question", "people": "person", "predictions": "row"}
TABLES |= dict.fromkeys(["scores", "effects", "groups"], "")


def save_findings(study: Study, findings: Findings) -> None:
    for name, index in TABLES.items():
        table = getattr(findings, name)
        study.save(f"verdict/{name}", table.reset_index(names=index) if index else table)
    study.save_json("verdict/about", {"plan": asdict(findings.plan), "facts": findings.facts})


def load_findings(study: Study) -> Findings:
    about, tables = study.load_json("verdict/about"), {}
    for name, index in TABLES.items():
        table = study.load(f"verdict/{name}")
        tables[name] = table.set_index(index) if index else table
    spread = Spread(**about["plan"].pop("spread"))
    plan = Plan(**about["plan"], spread=spread)
    return Findings(**tables, spread=spread, plan=plan, facts=about["facts"])
