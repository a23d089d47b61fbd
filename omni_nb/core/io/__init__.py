"""Text, tables, sheets, downloads and storage."""
