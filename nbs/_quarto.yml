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

# `make export` writes the sidebar's contents.
metadata-files: [nbdev.yml, sidebar.yml]
