"""Run one stage of dvc.yaml, from the study's folder: python -m ennui.stage NAME [ARGUMENT]..."""

import gc
import importlib
import os
import sys
import warnings
from pathlib import Path

from ennui.core.threads import ONE_THREAD_ENV


def main(name: str, *arguments: str) -> None:
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    os.environ.update(ONE_THREAD_ENV)
    # jsonschema builds a parser with this optional package on import: a second for each chapter.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    # joblib replaces a worker that has grown, as by importing TensorFlow. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")

    from ennui.cli.progress import showing
    from ennui.core import lock
    from ennui.core.errors import InputError
    from ennui.core.study import Study
    from ennui.pipeline import events, outputs

    study = Study(Path.cwd())
    events.send(stage=os.environ.get("DVC_STAGE", name))
    lock.start_stage(study)
    try:
        stage = importlib.import_module(f"ennui.pipeline.stages.{name}")
        with (
            showing(events.Forwarder()),
            outputs.replacing(study, outputs.OF_STAGE.get(name, [])),
        ):
            stage.run(study, *arguments)
    except InputError as error:
        events.send(refusal=str(error))
        sys.exit(f"Error: {error}")
    except Exception as error:
        events.send(crash=f"{type(error).__name__}: {error}".splitlines()[0])
        raise
    gc.freeze()  # so that the exit does not search every library for garbage


if __name__ == "__main__":
    main(*sys.argv[1:])
