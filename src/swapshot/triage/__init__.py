"""Why a replay failed, read from its log, crash stack or result file."""
