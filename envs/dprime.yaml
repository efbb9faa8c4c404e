# For `snakemake --sdm conda`. Jobs import dprime itself from the copy that started the run.
# The libraries come from pip, so that they are the very ones that the tests pass with.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - beautifulsoup4==4.15.0
      - filelock==4.7.0
      - h5py==3.16.0
      - huggingface-hub==2.9.0
      - imagecodecs==2027.1.1
      - jinja2==3.1.6
      - lazy-loader==0.6
      - matplotlib==3.11.2
      - nibabel==5.5.0
      - numpy==2.6.0
      - onnxruntime==1.32.0
      - pandas==3.1.2
      - pillow==13.1.0
      - psutil==7.2.2
      - pydantic==2.14.4
      - pydicom==3.0.2
      - python-calamine==0.12.0
      - python-gdcm==3.2.6
      - pyyaml==6.0.5
      - rich==15.0.0
      - safetensors==0.8.0
      - scipy==1.18.1
      - seaborn==0.13.2
      - simpleitk==2.6.0
      - tifffile==2027.1.6
      - torch==2.16.0
      - torchvision==0.29.2
      - zarr==3.5.0
