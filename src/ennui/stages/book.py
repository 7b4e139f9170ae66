"""Bind the executed notebooks into a site."""

from ennui.core.study import Study
from ennui.report.book import bind


def run(study: Study) -> None:
    bind(study)
