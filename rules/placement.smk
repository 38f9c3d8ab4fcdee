# A backend gets its own copy of each rule that replays if it asks for resources on a cluster, or if it must
# stay off the cluster because its phones or its RenderDoc server are reached, and locked, from this machine.
# `use rule` would be shorter, but it cannot take its name from a variable.

for place in corpus.places("replay_if_any", "replay", "capture", "validate_capture", "repeat", "diagnose", "minimize"):
    original = getattr(rules, place.original)

    rule:
        name:
            place.name
        input:
            **original.input,
        output:
            **original.output,
        log:
            **original.log,
        wildcard_constraints:
            case=corpus.may_lack("actual.png") if place.original == "replay_if_any" else "[^/]+",
            backend=place.pattern,
        priority: 1 if place.step == "validate_capture" else 0
        localrule: place.local
        threads: place.threads
        resources:
            **place.resources,
        params:
            step=place.step,
        shell:
            STEP + "/{params.step}.py {input.spec:q}"

    corpus.prefer(place)
