# Written by `make export`.
website:
  sidebar:
    contents:
    - index.ipynb
    - guide/installing.ipynb
    - section: OgBench
      contents:
      - 01_ogbench.ipynb
      - guide/ogbench.ipynb
    - section: The offloading score
      contents:
      - 02_offloading.ipynb
      - guide/offloading.ipynb
      - guide/offloading_formats.ipynb
      - guide/offloading_results.ipynb
    - section: CliqueFlowmer
      contents:
      - 03_cliqueflowmer.ipynb
      - guide/cliqueflowmer.ipynb
      - guide/cliqueflowmer_results.ipynb
    - section: Omnimechanisms
      contents:
      - 04_omnimechanism.ipynb
      - guide/omnimechanism.ipynb
      - guide/omnimechanism_results.ipynb
    - section: Manual
      contents:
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
    - section: Chapters
      contents:
      - section: OgBench
        contents:
        - section: Method
          contents:
          - ogbench/method/00_selection.ipynb
          - ogbench/method/01_graphs.ipynb
          - ogbench/method/02_propagation.ipynb
          - ogbench/method/03_attention.ipynb
          - ogbench/method/04_layers.ipynb
          - ogbench/method/05_networks.ipynb
          - ogbench/method/06_training.ipynb
          - ogbench/method/07_classical.ipynb
          - ogbench/method/08_neural.ipynb
          - ogbench/method/09_arms.ipynb
          - ogbench/method/10_protocol.ipynb
          - ogbench/method/11_evaluation.ipynb
        - section: Data
          contents:
          - ogbench/data/00_headings.ipynb
          - ogbench/data/01_archives.ipynb
          - ogbench/data/02_inputs.ipynb
          - ogbench/data/03_joining.ipynb
          - ogbench/data/04_layout.ipynb
          - ogbench/data/05_genes.ipynb
          - ogbench/data/06_measurements.ipynb
          - ogbench/data/07_groups.ipynb
          - ogbench/data/08_reader.ipynb
          - ogbench/data/09_interactions.ipynb
          - ogbench/data/10_datasets.ipynb
        - section: Public functions
          contents:
          - ogbench/api/00_figures.ipynb
          - ogbench/api/01_compare.ipynb
        - section: Experiments
          contents:
          - ogbench/experiments/00_leaderboard.ipynb
          - ogbench/experiments/01_authors_grid.ipynb
          - ogbench/experiments/02_bench.ipynb
          - ogbench/experiments/03_explorer.ipynb
      - section: The offloading score
        contents:
        - section: Method
          contents:
          - offloading/method/00_workflow.ipynb
          - offloading/method/01_changes.ipynb
          - offloading/method/02_labels.ipynb
          - offloading/method/03_offline.ipynb
          - offloading/method/04_history.ipynb
          - offloading/method/05_people.ipynb
          - offloading/method/06_inference.ipynb
        - section: Data
          contents:
          - offloading/data/00_redaction.ipynb
          - offloading/data/01_worktree.ipynb
          - offloading/data/02_recorder.ipynb
          - offloading/data/03_agents.ipynb
          - offloading/data/04_streams.ipynb
          - offloading/data/05_claude.ipynb
          - offloading/data/06_codex.ipynb
          - offloading/data/07_specstory.ipynb
          - offloading/data/08_aider.ipynb
          - offloading/data/09_chatgpt.ipynb
          - offloading/data/10_authors.ipynb
          - offloading/data/11_cups.ipynb
          - offloading/data/12_identities.ipynb
          - offloading/data/13_steplists.ipynb
          - offloading/data/14_readers.ipynb
          - offloading/data/15_gathering.ipynb
          - offloading/data/16_corrections.ipynb
          - offloading/data/17_examples.ipynb
          - offloading/data/18_public.ipynb
        - section: Public functions
          contents:
          - offloading/api/00_replies.ipynb
          - offloading/api/01_client.ipynb
          - offloading/api/02_model_counts.ipynb
          - offloading/api/03_tables.ipynb
          - offloading/api/04_figures.ipynb
          - offloading/api/05_scores.ipynb
          - offloading/api/06_score.ipynb
          - offloading/api/07_group_tests.ipynb
          - offloading/api/08_compare.ipynb
        - section: Experiments
          contents:
          - offloading/experiments/00_validity.ipynb
          - offloading/experiments/01_bench.ipynb
          - offloading/experiments/02_explorer.ipynb
      - section: CliqueFlowmer
        contents:
        - section: Method
          contents:
          - cliqueflowmer/method/00_crystals.ipynb
          - cliqueflowmer/method/01_matching.ipynb
          - cliqueflowmer/method/02_settings.ipynb
          - cliqueflowmer/method/03_geometry.ipynb
          - cliqueflowmer/method/04_priors.ipynb
          - cliqueflowmer/method/05_blocks.ipynb
          - cliqueflowmer/method/06_latent.ipynb
          - cliqueflowmer/method/07_atoms.ipynb
          - cliqueflowmer/method/08_flow.ipynb
          - cliqueflowmer/method/09_network.ipynb
          - cliqueflowmer/method/10_fitting.ipynb
          - cliqueflowmer/method/11_beam.ipynb
          - cliqueflowmer/method/12_decoding.ipynb
          - cliqueflowmer/method/13_search.ipynb
        - section: Data
          contents:
          - cliqueflowmer/data/00_atom_sites.ipynb
          - cliqueflowmer/data/01_cif.ipynb
          - cliqueflowmer/data/02_poscar_xyz.ipynb
          - cliqueflowmer/data/03_naming.ipynb
          - cliqueflowmer/data/04_readers.ipynb
          - cliqueflowmer/data/05_datasets.ipynb
          - cliqueflowmer/data/06_checkpoints.ipynb
        - section: Oracle
          contents:
          - cliqueflowmer/oracle/00_potentials.ipynb
          - cliqueflowmer/oracle/01_relaxation.ipynb
          - cliqueflowmer/oracle/02_stability.ipynb
          - cliqueflowmer/oracle/03_scoring.ipynb
          - cliqueflowmer/oracle/04_shared_scale.ipynb
        - section: Public functions
          contents:
          - cliqueflowmer/api/00_figures.ipynb
          - cliqueflowmer/api/01_model.ipynb
          - cliqueflowmer/api/02_train.ipynb
          - cliqueflowmer/api/03_evaluate.ipynb
          - cliqueflowmer/api/04_optimize.ipynb
        - section: Experiments
          contents:
          - cliqueflowmer/experiments/00_baselines.ipynb
          - cliqueflowmer/experiments/01_arms.ipynb
          - cliqueflowmer/experiments/02_bench.ipynb
          - cliqueflowmer/experiments/03_explorer.ipynb
      - section: Omnimechanisms
        contents:
        - section: Method
          contents:
          - omnimechanism/method/00_laws.ipynb
          - omnimechanism/method/01_mechanisms.ipynb
          - omnimechanism/method/02_offpolicy.ipynb
          - omnimechanism/method/03_learners.ipynb
          - omnimechanism/method/04_base.ipynb
          - omnimechanism/method/05_calibration.ipynb
          - omnimechanism/method/06_auditors.ipynb
          - omnimechanism/method/07_boosting.ipynb
          - omnimechanism/method/08_context.ipynb
          - omnimechanism/method/09_diagnostics.ipynb
          - omnimechanism/method/10_impressionability.ipynb
          - omnimechanism/method/11_assessment.ipynb
        - section: Data
          contents:
          - omnimechanism/data/00_simulator.ipynb
          - omnimechanism/data/01_ids.ipynb
          - omnimechanism/data/02_reader.ipynb
          - omnimechanism/data/03_repeats.ipynb
          - omnimechanism/data/04_unnamed.ipynb
          - omnimechanism/data/05_tasks.ipynb
          - omnimechanism/data/06_storage.ipynb
          - omnimechanism/data/07_datasets.ipynb
        - section: Public functions
          contents:
          - omnimechanism/api/00_figures.ipynb
          - omnimechanism/api/01_decide.ipynb
          - omnimechanism/api/02_model.ipynb
          - omnimechanism/api/03_fit.ipynb
        - section: Experiments
          contents:
          - omnimechanism/experiments/00_baselines.ipynb
          - omnimechanism/experiments/01_simulations.ipynb
          - omnimechanism/experiments/02_real_studies.ipynb
          - omnimechanism/experiments/03_bench.ipynb
          - omnimechanism/experiments/04_explorer.ipynb
      - section: Core
        contents:
        - core/00_errors.ipynb
        - core/01_stats.ipynb
        - section: Files
          contents:
          - core/io/00_records.ipynb
          - core/io/01_storage.ipynb
          - core/io/02_files.ipynb
          - core/io/03_names.ipynb
          - core/io/04_texts.ipynb
          - core/io/05_spreadsheets.ipynb
          - core/io/06_matrices.ipynb
          - core/io/07_headers.ipynb
          - core/io/08_frames.ipynb
          - core/io/09_tables.ipynb
          - core/io/10_numbers.ipynb
          - core/io/11_ids.ipynb
          - core/io/12_sheets.ipynb
          - core/io/13_downloads.ipynb
        - section: Reports
          contents:
          - core/report/00_provenance.ipynb
          - core/report/01_claims.ipynb
          - core/report/02_lettering.ipynb
          - core/report/03_style.ipynb
          - core/report/04_latex.ipynb
          - core/report/05_report_json.ipynb
          - core/report/06_released.ipynb
          - core/report/07_destinations.ipynb
          - core/report/08_publishing.ipynb
          - core/report/09_report.ipynb
          - core/report/10_result.ipynb
          - core/report/11_explorer.ipynb
          - core/report/12_study.ipynb
        - section: Running
          contents:
          - core/run/00_missing_modules.ipynb
          - core/run/01_environment.ipynb
          - core/run/02_devices.ipynb
          - core/run/03_code.ipynb
          - core/run/04_state.ipynb
          - core/run/05_remote.ipynb
          - core/run/06_parallel.ipynb
          - core/run/07_settings.ipynb
          - core/run/08_runner.ipynb
          - core/run/09_verify.ipynb
          - core/run/10_copies.ipynb
          - core/run/11_stored_report.ipynb
      - section: Command line
        contents:
        - cli/00_options.ipynb
        - cli/01_ogbench.ipynb
        - cli/02_offloading.ipynb
        - cli/03_cliqueflowmer.ipynb
        - cli/04_omnimechanism.ipynb
        - cli/99_root.ipynb
      - section: Site
        contents:
        - site/00_chapters.ipynb
        - site/01_results_page.ipynb
        - site/02_scoreboard.ipynb
        - site/03_reference.ipynb
        - site/04_layout.ipynb
      - section: Scale
        contents:
        - scale/00_samples.ipynb
        - scale/01_bench.ipynb
