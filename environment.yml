# conda env create -f environment.yml, from this folder. A test keeps this list equal to pyproject.toml's.
name: criteria
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - chardet>=7.4
  - jinja2>=3.1
  - joblib>=1.4
  - lazy-loader>=0.4
  - matplotlib-base>=3.10
  - numba>=0.61
  - numpy>=2.0
  - pandas>=3.0
  - pooch>=1.8.2
  - pyarrow>=18
  - pyreadstat>=1.3.3
  - scikit-learn>=1.8
  - scipy>=1.15
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - anywidget>=0.9.18
  - ipywidgets>=8.1
  - jupyterlab>=4.4
  - distributed>=2025.1
  - nbval>=0.11
  - openpyxl>=3.1
  - pytest>=8
  - pytest-xdist>=3.6
  - statsmodels>=0.14
  - pip
  - pip:
      - python-calamine>=0.12
      - playwright>=1.50
      - -e .
