"""What a build needs besides statistics: its folder, its workers and its terminal."""
