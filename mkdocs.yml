site_name: webssl
site_description: Sort a web crawl into your own classes from a handful of labelled pages
theme:
  name: mkdocs
  highlightjs: false
  navigation_depth: 2
nav:
  - Tutorial: index.md
  - Guides:
      - crawling.md
      - exploring.md
      - asking.md
      - labelling.md
      - evaluating.md
      - python.md
      - cluster.md
      - teaching.md
  - Methods:
      - default.md
      - choosing.md
      - algorithms.md
      - results.md
      - speed.md
      - paper.md
      - reports/table7.md
      - reports/uci.md
  - Reference:
      - commands.md
      - inputs.md
      - reading.md
      - labels.md
      - outputs.md
      - corpora.md
      - api.md
      - model-file.md
      - architecture.md
markdown_extensions: [attr_list, tables]
hooks: [docs/commands.py]
exclude_docs: "*.py*"
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            heading_level: 3
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
