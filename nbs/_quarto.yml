project:
  type: website

format:
  html:
    # The default theme and MathML need nothing from the web.
    theme: default
    html-math-method: mathml
    toc: true
    css: styles.css
    code-overflow: wrap
    grid:
      body-width: 1000px

website:
  navbar:
    background: light
    search: true
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - index.ipynb
      - 01_ogbench.ipynb
      - 02_offloading.ipynb
      - 03_cliqueflowmer.ipynb
      - 04_omnimechanism.ipynb
      - section: Fuller results
        contents:
          - guide/results.ipynb
          - guide/offloading_results.ipynb
          - guide/crystal_results.ipynb
          - guide/team_results.ipynb
      - section: Manual
        contents:
          - guide/installing.ipynb
          - guide/ogbench.ipynb
          - guide/offloading.ipynb
          - guide/offloading_formats.ipynb
          - guide/cliqueflowmer.ipynb
          - guide/omnimechanism.ipynb
          - guide/files.ipynb
          - guide/reports.ipynb
          - guide/clusters.ipynb
          - guide/speed.ipynb
          - guide/data.ipynb
          - guide/contributing.ipynb
          - guide/adding_a_paper.ipynb
      - section: Reference
        contents:
          - guide/api.ipynb
          - guide/commands.ipynb
      - section: OgBench chapters
        contents: ogbench/*
      - section: Offloading chapters
        contents: offloading/*
      - section: CliqueFlowmer chapters
        contents: cliqueflowmer/*
      - section: Omnimechanism chapters
        contents: omnimechanism/*
      - section: Core chapters
        contents:
          - auto: core/*
          - auto: cli/*
      - section: Scale chapters
        contents: scale/*

metadata-files: [nbdev.yml]
