"""The `crossexam` command."""
