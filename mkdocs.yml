site_name: clusterinf
site_description: Which clusters of correlated predictors matter, with the error rate held.
use_directory_urls: false # so that site/index.html works without a server
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
hooks: [scripts/site_hooks.py]
markdown_extensions: [pymdownx.highlight, pymdownx.superfences, tables, toc]
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: auto
            docstring_options:
              per_style_options:
                google: { warnings: false }
                numpy: { warnings: false }
            docstring_section_style: list
            filters: ["!^_", "!^(whole|disjoint)$"]
            heading_level: 3
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - which-method.md
  - Manual:
      - inputs.md
      - significance.md
      - stability.md
      - multilayer.md
      - estimators.md
      - clustering.md
      - toolkit.md
      - plots.md
      - command-line.md
      - r.md
      - coming-from.md
  - Vignettes:
      - vignettes.md
      - vignettes/1_first_analysis.md
      - vignettes/2_split_vote.md
      - vignettes/3_octane.md
      - vignettes/4_snps.md
      - vignettes/5_survival.md
      - vignettes/6_python_to_r.md
      - vignettes/7_sign_correction.md
      - vignettes/8_multilayer.md
  - Reference:
      - methods.md
      - limits.md
      - api.md
      - architecture.md
  - Benchmarks:
      - benchmarks/index.md
      - benchmarks/significance.md
      - benchmarks/stability.md
      - benchmarks/estimators.md
      - benchmarks/clustering.md
      - benchmarks/toolkit.md
      - benchmarks/reading.md
      - benchmarks/interfaces.md
      - benchmarks/papers.md
