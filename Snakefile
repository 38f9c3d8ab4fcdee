# Replay every case on every backend, score the picture, and capture and validate its frame.

from swapshot.run.inputs import open_corpus
from swapshot.run.location import STEP

# It reads the configuration and the cases table, and knows which records are current.
corpus = open_corpus(workflow, config)

# Only for rules of your own: Snakemake refuses some values that swapshot takes as written.
if corpus.has_custom_keys:

    configfile: "config/config.yaml"


wildcard_constraints:
    case="[^/]+",
    backend="[^/]+",


include: "rules/traces.smk"
include: "rules/pictures.smk"
include: "rules/captures.smk"
include: "rules/diagnosis.smk"
include: "rules/inquiries.smk"
include: "rules/summary.smk"
include: "rules/optional.smk"
include: "rules/placement.smk"


rule gate:
    """Fail unless every selected pair passes."""
    default_target: True
    input:
        summary="results/summary.csv",
        verdict=".swapshot/run/gate.json",
    output:
        touch(".swapshot/run/passed"),
    localrule: True
    shell:
        STEP + "/gate.py {input.verdict:q}"
