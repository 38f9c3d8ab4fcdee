rule capture:
    """Replay under RenderDoc, and keep the capture that shows the target's frame."""
    input:
        spec=corpus.spec("capture"),
        trace=corpus.trace,
        fetched=corpus.fetched("capture"),
        swap=corpus.swap("capture"),
        replay=corpus.plain_replay,
        score=corpus.deciding_score,
    output:
        record="results/pairs/{case}/{backend}/capture.json",
    log:
        replayer="results/pairs/{case}/{backend}/capture.log",
        status="results/pairs/{case}/{backend}/capture.status.json",
    shell:
        STEP + "/capture.py {input.spec:q}"


rule pull_capture:
    """Deliver the capture and its manifest, from a phone or from where RenderDoc left it."""
    input:
        spec=corpus.spec("pull_capture"),
        capture="results/pairs/{case}/{backend}/capture.json",
    output:
        # Once delivered it is the only copy, so Snakemake must not delete it before a second try.
        rdc=update("results/pairs/{case}/{backend}/capture.rdc"),
        manifest="results/pairs/{case}/{backend}/capture.rdc.json",
        record="results/pairs/{case}/{backend}/pull_capture.json",
    log:
        status="results/pairs/{case}/{backend}/pull_capture.status.json",
    priority: 2  # before further replays, so that captures do not pile up on a phone
    localrule: True
    threads: corpus.threads
    resources:
        **corpus.phones,
    shell:
        STEP + "/pull_capture.py {input.spec:q}"


rule validate_capture:
    """Have RenderDoc open and replay the capture, and check that it is the right frame."""
    input:
        spec=corpus.spec("validate_capture"),
        rdc=corpus.if_certain("capture.rdc"),
        pulled="results/pairs/{case}/{backend}/pull_capture.json",
        picture=corpus.if_certain("actual.png"),
        replay="results/pairs/{case}/{backend}/replay.json",
    output:
        record="results/pairs/{case}/{backend}/validate_capture.json",
    log:
        status="results/pairs/{case}/{backend}/validate_capture.status.json",
    priority: 1
    shell:
        STEP + "/validate_capture.py {input.spec:q}"
