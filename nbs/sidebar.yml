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
      - guide/ogbench_results.ipynb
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
      - guide/changing.ipynb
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
          - ogbench/method/00_cohort.ipynb
          - ogbench/method/01_selection.ipynb
          - ogbench/method/02_graphs.ipynb
          - ogbench/method/03_propagation.ipynb
          - ogbench/method/04_attention.ipynb
          - ogbench/method/05_layers.ipynb
          - ogbench/method/06_networks.ipynb
          - ogbench/method/07_training.ipynb
          - ogbench/method/08_estimator.ipynb
          - ogbench/method/09_classical.ipynb
          - ogbench/method/10_neural.ipynb
          - ogbench/method/11_arms.ipynb
          - ogbench/method/12_protocol.ipynb
          - ogbench/method/13_fitting.ipynb
          - ogbench/method/14_evaluation.ipynb
        - section: Data
          contents:
          - ogbench/data/00_headings.ipynb
          - ogbench/data/01_geo.ipynb
          - ogbench/data/02_h5ad.ipynb
          - ogbench/data/03_inputs.ipynb
          - ogbench/data/04_joining.ipynb
          - ogbench/data/05_layout.ipynb
          - ogbench/data/06_symbols.ipynb
          - ogbench/data/07_counts.ipynb
          - ogbench/data/08_measurements.ipynb
          - ogbench/data/09_groups.ipynb
          - ogbench/data/10_reader.ipynb
          - ogbench/data/11_interactions.ipynb
          - ogbench/data/12_datasets.ipynb
          - ogbench/data/13_simulation.ipynb
        - section: Public functions
          contents:
          - ogbench/api/00_wording.ipynb
          - ogbench/api/01_figures.ipynb
          - ogbench/api/02_compare.ipynb
        - section: Experiments
          contents:
          - ogbench/experiments/00_stored.ipynb
          - ogbench/experiments/01_figures.ipynb
          - ogbench/experiments/02_patients.ipynb
          - ogbench/experiments/03_design.ipynb
          - ogbench/experiments/04_leaderboard.ipynb
          - ogbench/experiments/05_claims.ipynb
          - ogbench/experiments/06_models.ipynb
          - ogbench/experiments/07_controls.ipynb
          - ogbench/experiments/08_authors_grid.ipynb
          - ogbench/experiments/09_findings.ipynb
          - ogbench/experiments/10_explorer.ipynb
          - ogbench/experiments/11_bench.ipynb
      - section: The offloading score
        contents:
        - section: Method
          contents:
          - offloading/method/00_workflow.ipynb
          - offloading/method/01_secret_files.ipynb
          - offloading/method/02_changes.ipynb
          - offloading/method/03_labels.ipynb
          - offloading/method/04_reuse.ipynb
          - offloading/method/05_calibration.ipynb
          - offloading/method/06_offline.ipynb
          - offloading/method/07_history.ipynb
          - offloading/method/08_tracing.ipynb
          - offloading/method/09_own_commits.ipynb
          - offloading/method/10_own_activity.ipynb
          - offloading/method/11_id_headers.ipynb
          - offloading/method/12_people.ipynb
          - offloading/method/13_inference.ipynb
          - offloading/method/14_group_tests.ipynb
          - offloading/method/15_regression.ipynb
          - offloading/method/16_reliance.ipynb
        - section: Data
          contents:
          - offloading/data/00_worktree.ipynb
          - offloading/data/01_recorder.ipynb
          - offloading/data/02_user_messages.ipynb
          - offloading/data/03_tool_calls.ipynb
          - offloading/data/04_json_lines.ipynb
          - offloading/data/05_claude_code.ipynb
          - offloading/data/06_codex.ipynb
          - offloading/data/07_specstory.ipynb
          - offloading/data/08_aider.ipynb
          - offloading/data/09_chatgpt.ipynb
          - offloading/data/10_authors.ipynb
          - offloading/data/11_cups.ipynb
          - offloading/data/12_identities.ipynb
          - offloading/data/13_step_tables.ipynb
          - offloading/data/14_readers.ipynb
          - offloading/data/15_source_names.ipynb
          - offloading/data/16_subagents.ipynb
          - offloading/data/17_gathering.ipynb
          - offloading/data/18_git.ipynb
          - offloading/data/19_git_log.ipynb
          - offloading/data/20_checkpoints.ipynb
          - offloading/data/21_activity_files.ipynb
          - offloading/data/22_ledger.ipynb
          - offloading/data/23_corrections.ipynb
          - offloading/data/24_participants.ipynb
          - offloading/data/25_group_table.ipynb
          - offloading/data/26_writers.ipynb
          - offloading/data/27_examples.ipynb
          - offloading/data/28_simulation.ipynb
          - offloading/data/29_public.ipynb
          - offloading/data/30_public_commits.ipynb
        - section: Public functions
          contents:
          - offloading/api/00_model_counts.ipynb
          - offloading/api/01_tables.ipynb
          - offloading/api/02_figures.ipynb
          - offloading/api/03_timelines.ipynb
          - offloading/api/04_joining.ipynb
          - offloading/api/05_scoring.ipynb
          - offloading/api/06_score_wording.ipynb
          - offloading/api/07_score_report.ipynb
          - offloading/api/08_score.ipynb
          - offloading/api/09_trend_figures.ipynb
          - offloading/api/10_track.ipynb
          - offloading/api/11_comparison_figures.ipynb
          - offloading/api/12_comparison_wording.ipynb
          - offloading/api/13_compare.ipynb
        - section: Experiments
          contents:
          - offloading/experiments/00_figures.ipynb
          - offloading/experiments/01_validity.ipynb
          - offloading/experiments/02_design.ipynb
          - offloading/experiments/03_real_data.ipynb
          - offloading/experiments/04_people_checks.ipynb
          - offloading/experiments/05_commit_checks.ipynb
          - offloading/experiments/06_trial.ipynb
          - offloading/experiments/07_bench.ipynb
          - offloading/experiments/08_explorer.ipynb
      - section: CliqueFlowmer
        contents:
        - section: Method
          contents:
          - cliqueflowmer/method/00_crystals.ipynb
          - cliqueflowmer/method/01_entry.ipynb
          - cliqueflowmer/method/02_matching.ipynb
          - cliqueflowmer/method/03_presets.ipynb
          - cliqueflowmer/method/04_geometry.ipynb
          - cliqueflowmer/method/05_contacts.ipynb
          - cliqueflowmer/method/06_charges.ipynb
          - cliqueflowmer/method/07_blocks.ipynb
          - cliqueflowmer/method/08_tokens.ipynb
          - cliqueflowmer/method/09_latent.ipynb
          - cliqueflowmer/method/10_atom_decoder.ipynb
          - cliqueflowmer/method/11_flow.ipynb
          - cliqueflowmer/method/12_network.ipynb
          - cliqueflowmer/method/13_optimisers.ipynb
          - cliqueflowmer/method/14_training.ipynb
          - cliqueflowmer/method/15_beam.ipynb
          - cliqueflowmer/method/16_decoding.ipynb
          - cliqueflowmer/method/17_search.ipynb
          - cliqueflowmer/method/18_checkpoint.ipynb
          - cliqueflowmer/method/19_proposal.ipynb
          - cliqueflowmer/method/20_oxidation.ipynb
          - cliqueflowmer/method/21_symmetry.ipynb
          - cliqueflowmer/method/22_heads.ipynb
          - cliqueflowmer/method/23_templates.ipynb
          - cliqueflowmer/method/24_swaps.ipynb
          - cliqueflowmer/method/25_coordination.ipynb
        - section: Data
          contents:
          - cliqueflowmer/data/00_atom_sites.ipynb
          - cliqueflowmer/data/01_cif.ipynb
          - cliqueflowmer/data/02_poscar_xyz.ipynb
          - cliqueflowmer/data/03_naming.ipynb
          - cliqueflowmer/data/04_structure_files.ipynb
          - cliqueflowmer/data/05_readers.ipynb
          - cliqueflowmer/data/06_subset.ipynb
          - cliqueflowmer/data/07_datasets.ipynb
          - cliqueflowmer/data/08_prototypes.ipynb
          - cliqueflowmer/data/09_checkpoint_files.ipynb
          - cliqueflowmer/data/10_training_state.ipynb
          - cliqueflowmer/data/11_head_files.ipynb
          - cliqueflowmer/data/12_swap_files.ipynb
          - cliqueflowmer/data/13_library.ipynb
          - cliqueflowmer/data/14_energy_tables.ipynb
        - section: Oracle
          contents:
          - cliqueflowmer/oracle/00_bond_graph.ipynb
          - cliqueflowmer/oracle/01_chgnet_energy.ipynb
          - cliqueflowmer/oracle/02_potential.ipynb
          - cliqueflowmer/oracle/03_band_gap.ipynb
          - cliqueflowmer/oracle/04_relaxation.ipynb
          - cliqueflowmer/oracle/05_hull.ipynb
          - cliqueflowmer/oracle/06_reference.ipynb
          - cliqueflowmer/oracle/07_oracle.ipynb
          - cliqueflowmer/oracle/08_shared_scale.ipynb
          - cliqueflowmer/oracle/09_summary.ipynb
        - section: Discovery
          contents:
          - cliqueflowmer/discovery/00_goal.ipynb
          - cliqueflowmer/discovery/01_knowledge.ipynb
          - cliqueflowmer/discovery/02_mapping.ipynb
          - cliqueflowmer/discovery/03_substitutes.ipynb
          - cliqueflowmer/discovery/04_trust_region.ipynb
          - cliqueflowmer/discovery/05_pool.ipynb
          - cliqueflowmer/discovery/06_trials.ipynb
          - cliqueflowmer/discovery/07_hits.ipynb
          - cliqueflowmer/discovery/08_ranking.ipynb
          - cliqueflowmer/discovery/09_rounds.ipynb
        - section: Public functions
          contents:
          - cliqueflowmer/api/00_figures.ipynb
          - cliqueflowmer/api/01_model.ipynb
          - cliqueflowmer/api/02_head.ipynb
          - cliqueflowmer/api/03_train.ipynb
          - cliqueflowmer/api/04_evaluate.ipynb
          - cliqueflowmer/api/05_optimize.ipynb
          - cliqueflowmer/api/06_discovery_figures.ipynb
          - cliqueflowmer/api/07_discovery.ipynb
          - cliqueflowmer/api/08_discover.ipynb
        - section: Experiments
          contents:
          - cliqueflowmer/experiments/00_design.ipynb
          - cliqueflowmer/experiments/01_claims.ipynb
          - cliqueflowmer/experiments/02_figures.ipynb
          - cliqueflowmer/experiments/03_lesson.ipynb
          - cliqueflowmer/experiments/04_reconstruction.ipynb
          - cliqueflowmer/experiments/05_substitution.ipynb
          - cliqueflowmer/experiments/06_arms.ipynb
          - cliqueflowmer/experiments/07_comparison.ipynb
          - cliqueflowmer/experiments/08_findings.ipynb
          - cliqueflowmer/experiments/09_predictors.ipynb
          - cliqueflowmer/experiments/10_goals.ipynb
          - cliqueflowmer/experiments/11_bench.ipynb
          - cliqueflowmer/experiments/12_explorer.ipynb
      - section: Omnimechanisms
        contents:
        - section: Method
          contents:
          - omnimechanism/method/00_laws.ipynb
          - omnimechanism/method/01_mechanisms.ipynb
          - omnimechanism/method/02_offpolicy.ipynb
          - omnimechanism/method/03_learners.ipynb
          - omnimechanism/method/04_cross_fitting.ipynb
          - omnimechanism/method/05_calibration.ipynb
          - omnimechanism/method/06_auditors.ipynb
          - omnimechanism/method/07_boosting.ipynb
          - omnimechanism/method/08_context.ipynb
          - omnimechanism/method/09_overlap.ipynb
          - omnimechanism/method/10_copied_labels.ipynb
          - omnimechanism/method/11_impressionability.ipynb
          - omnimechanism/method/12_policies.ipynb
        - section: Data
          contents:
          - omnimechanism/data/00_simulator.ipynb
          - omnimechanism/data/01_case_ids.ipynb
          - omnimechanism/data/02_reader.ipynb
          - omnimechanism/data/03_repeats.ipynb
          - omnimechanism/data/04_unnamed_columns.ipynb
          - omnimechanism/data/05_tasks.ipynb
          - omnimechanism/data/06_diagnosis.ipynb
          - omnimechanism/data/07_stored_model.ipynb
          - omnimechanism/data/08_datasets.ipynb
        - section: Public functions
          contents:
          - omnimechanism/api/00_figures.ipynb
          - omnimechanism/api/01_wording.ipynb
          - omnimechanism/api/02_sections.ipynb
          - omnimechanism/api/03_decide.ipynb
          - omnimechanism/api/04_fit.ipynb
        - section: Experiments
          contents:
          - omnimechanism/experiments/00_baselines.ipynb
          - omnimechanism/experiments/01_regret.ipynb
          - omnimechanism/experiments/02_figures.ipynb
          - omnimechanism/experiments/03_comparisons.ipynb
          - omnimechanism/experiments/04_guarantee.ipynb
          - omnimechanism/experiments/05_detection.ipynb
          - omnimechanism/experiments/06_real_logs.ipynb
          - omnimechanism/experiments/07_sway.ipynb
          - omnimechanism/experiments/08_claims.ipynb
          - omnimechanism/experiments/09_bench.ipynb
          - omnimechanism/experiments/10_explorer.ipynb
      - section: Core
        contents:
        - core/00_errors.ipynb
        - core/01_stats.ipynb
        - core/02_seeds.ipynb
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
        - section: Language models
          contents:
          - core/llm/00_language_model.ipynb
          - core/llm/01_requests.ipynb
          - core/llm/02_redaction.ipynb
          - core/llm/03_client.ipynb
          - core/llm/04_asking.ipynb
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
          - core/report/09_tolerances.ipynb
          - core/report/10_redrawing.ipynb
          - core/report/11_report.ipynb
          - core/report/12_result.ipynb
          - core/report/13_explorer.ipynb
          - core/report/14_experiment.ipynb
        - section: Stored reports
          contents:
          - core/stored/00_reading.ipynb
          - core/stored/01_checks.ipynb
          - core/stored/02_comparing.ipynb
          - core/stored/03_printing.ipynb
          - core/stored/04_citing.ipynb
          - core/stored/05_exporting.ipynb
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
          - core/run/08_exports.ipynb
          - core/run/09_parameters.ipynb
          - core/run/10_study.ipynb
          - core/run/11_runner.ipynb
          - core/run/12_verify.ipynb
          - core/run/13_copies.ipynb
          - core/run/14_shipped_report.ipynb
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
