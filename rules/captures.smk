# These come before further replays, so that captures do not pile up on a phone.

PULL_CAPTURE = pipeline.rule(f"{PAIRS}/{{case}}/{{backend}}/pull_capture.json")
VALIDATE_CAPTURE = pipeline.rule(f"{PAIRS}/{{case}}/{{backend}}/validate_capture.json")


rule pull_capture:
    """Deliver the capture and its manifest."""
    input:
        PULL_CAPTURE.records,
    output:
        PULL_CAPTURE.record,
    log:
        PULL_CAPTURE.status,
    priority: 2
    localrule: True
    conda:
        "../environment.yml"
    threads: PULL_CAPTURE.threads
    resources:
        **PULL_CAPTURE.resources,
    params:
        digest=PULL_CAPTURE.digest,
        command=PULL_CAPTURE.command,
    shell:
        "{params.command}"


rule validate_capture:
    """Have RenderDoc open and replay the capture, and check that it is the right frame."""
    input:
        VALIDATE_CAPTURE.records,
    output:
        VALIDATE_CAPTURE.record,
    log:
        VALIDATE_CAPTURE.status,
    priority: 1
    conda:
        "../environment.yml"
    params:
        digest=VALIDATE_CAPTURE.digest,
        command=VALIDATE_CAPTURE.command,
    shell:
        "{params.command}"
