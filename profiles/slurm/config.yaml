# Use it as `swapshot run --profile slurm`. It adds to profiles/default.
executor: slurm
jobs: 50
# A record written on a node takes a moment to show on network storage.
latency-wait: 60
# A backend's `resources` in config/config.yaml override these.
default-resources:
  mem_mb: 4000
  runtime: 60
# These two suit a cluster without an accounting database. On one that has it, remove them and add `slurm_account` above.
slurm-no-account: true
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
