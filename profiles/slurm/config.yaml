# Settings for `swapshot run --profile slurm`. Those in profiles/default apply too.
executor: slurm
jobs: 50
# A file that a node writes to network storage may take this many seconds to appear on other machines.
latency-wait: 60
# A backend's `resources` in config/config.yaml override these.
default-resources:
  mem_mb: 4000
  runtime: 60
  # slurm_account: graphics
# Unlike sacct, squeue needs no accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
