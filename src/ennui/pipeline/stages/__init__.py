"""One module for each stage of dvc.yaml. Its `run` reads tables, calls the library and writes."""
