"""Bind the executed notebooks into a site."""

from ennui.core.study import Study
from ennui.pipeline.book import bind


def run(study: Study) -> None:
    bind(study)
