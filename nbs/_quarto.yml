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
      - section: Manual
        contents: guide/*
      - section: OgBench chapters
        contents: ogbench/*
      - section: Offloading chapters
        contents: offloading/*
      - section: CliqueFlowmer chapters
        contents: cliqueflowmer/*
      - section: Omnimechanism chapters
        contents: omnimechanism/*
      - section: Core chapters
        contents: core/*
      - section: Scale chapters
        contents: scale/*
      - cli.ipynb

metadata-files: [nbdev.yml]
