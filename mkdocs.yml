# `make docs` builds the manual into site/. Any broken link stops it.
site_name: dprime
site_description: Does a restoration network help or hurt a detection task?
use_directory_urls: false
strict: true
validation: {omitted_files: warn, unrecognized_links: warn, absolute_links: warn, anchors: warn}
exclude_docs: /site/
hooks: [docs/site/hooks.py]

theme:
  name: material
  font: false # the system's own, so that the site asks nothing of the network
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]

extra_css: [style.css]

markdown_extensions:
  - toc: {permalink: true, toc_depth: 3}
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/site/parameters.py]
            heading_level: 3
            members: false
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            docstring_options: {warn_missing_types: false}

nav:
  - Start:
      - What dprime is: README.md
      - Primer: primer.md
      - Findings: findings.md
  - Guides:
      - Regenerate the papers: guides/papers.md
      - My super-resolution network: guides/super-resolution.md
      - My CT denoiser: guides/ct.md
      - My MRI reconstruction: guides/mri.md
      - My scans: guides/scans.md
      - d′ in a training loop: guides/training-loop.md
      - A reader study: guides/reader-study.md
      - A cluster: guides/cluster.md
  - Reference:
      - Running and changing settings: usage.md
      - Your own models: own-models.md
      - Your own images: own-images.md
      - Doses and lesion-free scans: own-scans.md
      - Your tables: tables.md
      - Reader studies: reader-studies.md
      - Multi-reader analysis: mrmc.md
      - Long runs: clusters.md
      - Outputs: outputs.md
      - Settings: settings.md
      - Python overview: python.md
      - Python reference: api.md
  - Methods:
      - Statistics: statistics.md
      - Super-resolution studies: super-resolution.md
      - Search studies: search.md
      - CT: ct.md
      - MRI: mri.md
      - The ideal observer: ideal-observer.md
      - Task-aware training: task-aware.md
      - Distribution shift: distribution-shift.md
      - The pipeline: pipeline.md
      - Performance: performance.md
  - Project:
      - Changelog: CHANGELOG.md
      - Contributing: CONTRIBUTING.md
