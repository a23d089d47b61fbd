# The conda-forge route, with Quarto and a CPU build of PyTorch. The dev container and Binder use it too. From the checkout:
#   conda env create -f environment.yml && conda activate omni_nb
#   make reproduce VENV=$CONDA_PREFIX
name: omni_nb
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12  # chgnet has no wheel for a later one
  - pip
  - make
  - git
  - quarto
  - pytorch-cpu=2.13
  - pytorch_geometric>=2.7
  - xgboost>=3  # macOS needs this build; on Linux, pip puts xgboost-cpu in its place
  - libxgboost=*=cpu*
  - ase
  - beautifulsoup4
  - distributed
  - filelock
  - gymnasium>=1.1
  - h5py
  - pymatgen
  - safetensors
  - huggingface_hub>=1
  - ipykernel>=7
  - ipywidgets>=8
  - jinja2
  - joblib>=1.5
  - jupyterlab>=4
  - matplotlib-base
  - networkx
  - numba>=0.61
  - numpy>=2
  - openai>=2
  - openpyxl
  - orjson
  - pandas>=3
  - papermill>=2.7
  - pooch
  - pyarrow
  - rdata
  - scikit-learn>=1.8
  - scipy
  - seaborn
  - statsmodels
  - tqdm
  - typer
  - pip:
      - -e .[dev]
