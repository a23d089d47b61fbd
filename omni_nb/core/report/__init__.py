"""Results, claims, figures, report folders, and a study's scaffolding."""
