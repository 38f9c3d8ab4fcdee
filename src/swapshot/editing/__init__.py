"""Changes to a workspace's table, configuration and goldens, each made whole or not at all."""
