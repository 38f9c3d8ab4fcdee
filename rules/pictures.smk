rule replay:
    """Take the picture at the target, without RenderDoc."""
    input:
        spec=corpus.spec("replay"),
        trace=corpus.trace,
        fetched=corpus.fetched("replay"),
        swap=corpus.swap("replay"),
    output:
        picture="results/pairs/{case}/{backend}/actual.png",
        record="results/pairs/{case}/{backend}/replay.json",
    log:
        replayer="results/pairs/{case}/{backend}/replay.log",
        status="results/pairs/{case}/{backend}/replay.status.json",
    shell:
        STEP + "/replay.py {input.spec:q}"


rule score:
    """Compare the picture with its goldens."""
    input:
        spec=corpus.spec("score"),
        picture="results/pairs/{case}/{backend}/actual.png",
        replay="results/pairs/{case}/{backend}/replay.json",
        goldens=corpus.goldens,
        fetched=corpus.fetched("score"),
    output:
        diff="results/pairs/{case}/{backend}/diff.png",
        record="results/pairs/{case}/{backend}/score.json",
    log:
        status="results/pairs/{case}/{backend}/score.status.json",
    localrule: True
    shell:
        STEP + "/score.py {input.spec:q}"
