rule summary:
    """Judge every pair by its records. After a failed step, the same script runs once Snakemake has ended."""
    input:
        agenda=corpus.agenda,
        records=corpus.records,
        pictures=corpus.pictures,
    output:
        summary=report("results/summary.csv", category="Summary"),
        backends=report("results/backends.csv", category="Summary"),
        matrix=report("results/matrix.csv", category="Summary"),
        failures=report("results/failures.csv", category="Summary"),
        junit="results/junit.xml",
        markdown="results/summary.md",
        page="results/report/index.html",
        verdict=".swapshot/run/gate.json",
    localrule: True
    shell:
        STEP + "/summary.py {input.agenda:q}"
