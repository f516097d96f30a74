"""The chat commands of jobs, a file for each group."""
