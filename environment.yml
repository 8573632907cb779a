# conda env create -f environment.yml, from this folder.
# conda brings Python. The libraries are the locked ones, as with start.py, since conda-forge's builds come later.
name: criteria
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
