# Written by `make export`.
website:
  sidebar:
    contents:
    - href: index.ipynb
      text: All papers
    - section: OgBench
      contents:
      - href: 01_ogbench.ipynb
        text: The study
      - href: guide/ogbench.ipynb
        text: On your own data
      - href: guide/ogbench_next.ipynb
        text: The next cohort
      - href: guide/ogbench_results.ipynb
        text: Results
    - section: The offloading score
      contents:
      - href: 02_offloading.ipynb
        text: The study
      - href: guide/offloading.ipynb
        text: On your own data
      - href: guide/offloading_formats.ipynb
        text: File formats
      - href: guide/offloading_results.ipynb
        text: Results
    - section: CliqueFlowmer
      contents:
      - href: 03_cliqueflowmer.ipynb
        text: The study
      - href: guide/cliqueflowmer.ipynb
        text: On your own data
      - href: guide/cliqueflowmer_results.ipynb
        text: Results
    - section: Omnimechanisms
      contents:
      - href: 04_omnimechanism.ipynb
        text: The study
      - href: guide/omnimechanism.ipynb
        text: On your own data
      - href: guide/omnimechanism_queue.ipynb
        text: Running a review queue
      - href: guide/omnimechanism_results.ipynb
        text: Results
    - section: Trajectories
      contents:
      - href: 05_trajectories.ipynb
        text: The study
      - href: guide/trajectories.ipynb
        text: On your own data
      - href: guide/trajectories_results.ipynb
        text: Results
    - section: OmniMemBench
      contents:
      - href: 06_omnimembench.ipynb
        text: The study
      - href: guide/omnimembench.ipynb
        text: On your own data
      - href: guide/omnimembench_results.ipynb
        text: Results
    - section: OmniToM
      contents:
      - href: 07_omnitom.ipynb
        text: The study
      - href: guide/omnitom.ipynb
        text: On your own data
      - href: guide/omnitom_results.ipynb
        text: Results
    - section: RL4F
      contents:
      - href: 08_rl4f.ipynb
        text: The study
      - href: guide/rl4f.ipynb
        text: On your own data
      - href: guide/rl4f_results.ipynb
        text: Results
    - section: Manual
      contents:
      - href: guide/installing.ipynb
        text: Installing
      - href: guide/changing.ipynb
        text: Change, compare and cite
      - href: guide/files.ipynb
        text: File formats
      - href: guide/reports.ipynb
        text: Runs and reports
      - href: guide/clusters.ipynb
        text: Long runs and clusters
      - href: guide/speed.ipynb
        text: Speed
      - href: guide/data.ipynb
        text: Data
      - href: guide/contributing.ipynb
        text: Contributing
      - href: guide/adding_a_paper.ipynb
        text: Adding a paper
    - section: Reference
      contents:
      - href: guide/api.ipynb
        text: Python reference
      - href: guide/commands.ipynb
        text: Command reference
    - section: Chapters
      contents:
      - href: chapters/ogbench.md
        text: OgBench
      - href: chapters/offloading.md
        text: The offloading score
      - href: chapters/cliqueflowmer.md
        text: CliqueFlowmer
      - href: chapters/omnimechanism.md
        text: Omnimechanisms
      - href: chapters/trajectories.md
        text: Trajectories
      - href: chapters/omnimembench.md
        text: OmniMemBench
      - href: chapters/omnitom.md
        text: OmniToM
      - href: chapters/rl4f.md
        text: RL4F
      - href: chapters/core.md
        text: Core
      - href: chapters/cli.md
        text: Command line
      - href: chapters/site.md
        text: Site
      - href: chapters/scale.md
        text: Scale
