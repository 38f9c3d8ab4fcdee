REPLAY = pipeline.rule(f"{PAIRS}/{{case}}/{{backend}}/replay.json")
SCORE = pipeline.rule(f"{PAIRS}/{{case}}/{{backend}}/score.json")


rule replay:
    """Take the picture at the target, and capture its frame."""
    input:
        ancient(REPLAY.records),
    output:
        REPLAY.record,
    log:
        REPLAY.status,
    conda:
        "../environment.yml"
    params:
        digest=REPLAY.digest,
        command=REPLAY.command,
    shell:
        "{params.command}"


rule score:
    """Compare the picture with its goldens."""
    input:
        replay=SCORE.records,
        goldens=ancient(SCORE.files),
    output:
        SCORE.record,
    log:
        SCORE.status,
    localrule: True
    conda:
        "../environment.yml"
    params:
        digest=SCORE.digest,
        command=SCORE.command,
    shell:
        "{params.command}"
