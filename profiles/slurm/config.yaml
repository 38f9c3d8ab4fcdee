# Use it as `swapshot run --profile slurm`. It adds to profiles/default.
executor: slurm
jobs: 50
# A record written on a node takes a moment to show on network storage.
latency-wait: 60
# A backend's `resources` in config/config.yaml override these.
default-resources:
  mem_mb: 4000
  runtime: 60
  # slurm_account: graphics
# Unlike sacct, it needs no accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
