"""Plans and runs, shown to people."""
