"""What only the study and the benchmark need."""
