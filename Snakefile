# Replay every case on every backend, capture and validate the frame, and score the picture.

from swapshot.records.layout import PAIRS, STATE, TRACES
from swapshot.run.run import Run

pipeline = Run(workflow, overrides=config)


wildcard_constraints:
    archive="[0-9a-f]+",
    target="[0-9a-f]+",
    case="[^/]+",
    backend="[^/]+",


include: "rules/traces.smk"
include: "rules/pictures.smk"
include: "rules/captures.smk"
include: "rules/diagnosis.smk"
include: "rules/placement.smk"


# With an action and no output it always runs, so the summary is written even when there is nothing else to do.
rule all:
    default_target: True
    input:
        pipeline.targets,
    log:
        f"{STATE}/all.log",
    localrule: True
    conda:
        "environment.yml"
    shell:
        "true"


onstart:
    pipeline.start()


onsuccess:
    pipeline.finish()


onerror:
    pipeline.finish()
