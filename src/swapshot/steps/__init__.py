"""The two ways to start a step: as the program of a rule, or within a command."""
