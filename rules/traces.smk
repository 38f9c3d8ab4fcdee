# These records are shared by many pairs and named after their digest. They are `ancient` inputs, as are the user's
# files: content decides what is redone, never a date.

UNPACK = pipeline.rule(f"{TRACES}/{{archive}}/unpack.json")
MAP_SWAP = pipeline.rule(f"{TRACES}/{{archive}}/{{target}}/map_swap.json")


rule unpack:
    """Check an archive and unpack it into a cache, which later steps refill if it is cleared."""
    input:
        ancient(UNPACK.files),
    output:
        UNPACK.record,
    log:
        UNPACK.status,
    localrule: True
    conda:
        "../environment.yml"
    params:
        digest=UNPACK.digest,
        command=UNPACK.command,
    shell:
        "{params.command}"


rule map_swap:
    """Find the swap that ends the target's frame."""
    input:
        ancient(MAP_SWAP.records),
    output:
        MAP_SWAP.record,
    log:
        MAP_SWAP.status,
    localrule: True
    conda:
        "../environment.yml"
    params:
        digest=MAP_SWAP.digest,
        command=MAP_SWAP.command,
    shell:
        "{params.command}"
