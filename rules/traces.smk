# These records are named after their digest, so all rows with the same trace and target share them.


rule fetch:
    """Download a trace or a golden into the user's cache. It runs only for a step that is about to read the file."""
    input:
        spec=corpus.spec("fetch"),
    output:
        record="results/downloads/{download}/fetch.json",
    log:
        status="results/downloads/{download}/fetch.status.json",
    wildcard_constraints:
        download="[0-9a-f]+",
    localrule: True
    shell:
        STEP + "/fetch.py {input.spec:q}"


rule unpack:
    """Check an archive and unpack it into a cache, which later steps refill if it is cleared."""
    input:
        spec=corpus.spec("unpack"),
        archive=corpus.archive,
        fetched=corpus.fetched("unpack"),
    output:
        record="results/traces/{archive}/unpack.json",
    log:
        status="results/traces/{archive}/unpack.status.json",
    wildcard_constraints:
        archive="[0-9a-f]+",
    localrule: True
    shell:
        STEP + "/unpack.py {input.spec:q}"


rule map_swap:
    """Find the swap that ends the target's frame."""
    input:
        spec=corpus.spec("map_swap"),
        unpacked="results/traces/{archive}/unpack.json",
        fetched=corpus.fetched("map_swap"),
    output:
        record="results/traces/{archive}/{target}/map_swap.json",
    log:
        status="results/traces/{archive}/{target}/map_swap.status.json",
    localrule: True
    shell:
        STEP + "/map_swap.py {input.spec:q}"
