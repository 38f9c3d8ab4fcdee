# `swapshot diagnose` starts Snakemake again for these, once it is known which pictures are wrong.


rule repeat:
    """Replay and capture the pair again, to see whether it is stable."""
    input:
        spec=corpus.spec("repeat"),
        fetched=corpus.fetched("repeat"),
        replay=ancient("results/pairs/{case}/{backend}/replay.json"),
    output:
        record="results/pairs/{case}/{backend}/repeats/repeat.json",
    log:
        status="results/pairs/{case}/{backend}/repeats/repeat.status.json",
    shell:
        STEP + "/repeat.py {input.spec:q}"


rule diagnose:
    """Find out why the picture is wrong, and at which call it first goes wrong."""
    input:
        spec=corpus.spec("diagnose"),
        fetched=corpus.fetched("diagnose"),
        repeats="results/pairs/{case}/{backend}/repeats/repeat.json",
        score="results/pairs/{case}/{backend}/score.json",
    output:
        text="results/pairs/{case}/{backend}/diagnosis/diagnosis.txt",
        record="results/pairs/{case}/{backend}/diagnosis/diagnose.json",
    log:
        status="results/pairs/{case}/{backend}/diagnosis/diagnose.status.json",
    shell:
        STEP + "/diagnose.py {input.spec:q}"
