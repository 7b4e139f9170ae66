# conda env create -f environment.yml && conda activate ennui && dvc repro
# The versions, JupyterLab's among them, are those of the lock file that `make` uses.
name: ennui
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
