# `swapshot minimize` and `swapshot bench` start Snakemake again for these, once each selected pair has a result.


rule minimize:
    """Cut a failing trace down. The folder repro/ is no output, so that Snakemake spares it if the search is stopped."""
    input:
        spec=corpus.spec("minimize"),
        fetched=corpus.fetched("minimize"),
    output:
        archive="results/pairs/{case}/{backend}/repro.zip",
        record="results/pairs/{case}/{backend}/minimize.json",
    log:
        status="results/pairs/{case}/{backend}/minimize.status.json",
    shell:
        STEP + "/minimize.py {input.spec:q}"


rule bench:
    """Time the target's frame against the reference, with no other job beside it."""
    input:
        spec=corpus.spec("bench"),
        fetched=corpus.fetched("bench"),
    output:
        record="results/pairs/{case}/{backend}/bench.json",
    log:
        status="results/pairs/{case}/{backend}/bench.status.json",
    localrule: True
    threads: 1000000  # Snakemake lowers it to the number of cores
    shell:
        STEP + "/bench.py {input.spec:q}"


rule timing:
    """Gather the times of this run."""
    input:
        agenda=corpus.agenda,
        records=corpus.timings,
    output:
        table="results/timing.csv",
    localrule: True
    shell:
        STEP + "/timing.py {input.agenda:q}"
