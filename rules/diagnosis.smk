# These run in an invocation of their own, for the pairs that the run before it left with a wrong picture.

REPEAT = pipeline.rule(f"{PAIRS}/{{case}}/{{backend}}/repeats/repeat.json")
DIAGNOSE = pipeline.rule(f"{PAIRS}/{{case}}/{{backend}}/diagnosis/diagnose.json")


rule repeat:
    """Replay and capture the pair again, to see whether it is stable."""
    output:
        REPEAT.record,
    log:
        REPEAT.status,
    conda:
        "../environment.yml"
    params:
        digest=REPEAT.digest,
        command=REPEAT.command,
    shell:
        "{params.command}"


rule diagnose:
    """Find out why the picture is wrong, and at which call it first goes wrong."""
    input:
        DIAGNOSE.records,
    output:
        DIAGNOSE.record,
    log:
        DIAGNOSE.status,
    conda:
        "../environment.yml"
    params:
        digest=DIAGNOSE.digest,
        command=DIAGNOSE.command,
    shell:
        "{params.command}"
