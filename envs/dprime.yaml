# For `snakemake --sdm conda`. Jobs import dprime itself from the copy that started the run.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - numpy=2.5.5
  - pandas=3.0.6
  - pydantic=2.14.1
  - pytorch=2.14.1
  - pyyaml=6.0.3
  - scipy=1.18.1
  - seaborn-base=0.13.2
  - zarr=3.4.1
  - simpleitk=2.5.6
  - torchvision=0.28.0
  - safetensors=0.8.0
  - huggingface_hub=1.32.0
