# These records are named after their digest, so all rows with the same trace and target share them.


rule unpack:
    """Check an archive and unpack it into a cache, which later steps refill if it is cleared."""
    input:
        spec=corpus.spec("unpack"),
        archive=corpus.archive,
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
    output:
        record="results/traces/{archive}/{target}/map_swap.json",
    log:
        status="results/traces/{archive}/{target}/map_swap.status.json",
    localrule: True
    shell:
        STEP + "/map_swap.py {input.spec:q}"
