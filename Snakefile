# Replay every case on every backend, score the picture, and capture and validate its frame.

from swapshot.run.inputs import open_corpus
from swapshot.run.location import STEP

# It reads the configuration and the cases table, and knows which records are current.
corpus = open_corpus(workflow, config)


configfile: "config/config.yaml"


wildcard_constraints:
    archive="[0-9a-f]+",
    target="[0-9a-f]+",
    case="[^/]+",
    backend="[^/]+",


include: "rules/traces.smk"
include: "rules/pictures.smk"
include: "rules/captures.smk"
include: "rules/diagnosis.smk"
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
