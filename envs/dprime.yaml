# For `snakemake --sdm conda`. Jobs import dprime itself from the copy that started the run.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - filelock=4.2
  - h5py=3.16
  - huggingface_hub=1.32
  - jinja2=3.1
  - matplotlib-base=3.11
  - nibabel=5.4
  - numpy=2.5
  - onnxruntime=1.24
  - openpyxl=3.1
  - pandas=3.0
  - pillow=12.3
  - psutil=7.2
  - pydantic=2.14
  - pytorch=2.13
  - pyyaml=6.0
  - rich=15.0
  - safetensors=0.8
  - scipy=1.18
  - seaborn-base=0.13
  - simpleitk=2.5
  - tifffile=2026.9
  - torchvision=0.28
  - zarr=3.4
