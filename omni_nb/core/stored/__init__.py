"""Read, compare and export stored reports."""
