# A backend gets its own copy of each rule that replays if it asks for resources on a cluster, or if it must
# stay off the cluster because its phones or its RenderDoc server are reached, and locked, from this machine.

for place in corpus.places("replay"):

    use rule replay as replay_on_backend with:
        name:
            f"replay_on_{place.name}"
        wildcard_constraints:
            backend=place.pattern,
        localrule: place.local
        threads: place.threads
        resources:
            **place.resources,

    use rule replay_if_any as replay_if_any_on_backend with:
        name:
            f"replay_if_any_on_{place.name}"
        wildcard_constraints:
            case=corpus.may_lack("actual.png"),
            backend=place.pattern,
        localrule: place.local
        threads: place.threads
        resources:
            **place.resources,

    workflow.ruleorder(
        "optional_file", f"replay_if_any_on_{place.name}", "replay_if_any", f"replay_on_{place.name}", "replay"
    )


for place in corpus.places("capture"):

    use rule capture as capture_on_backend with:
        name:
            f"capture_on_{place.name}"
        wildcard_constraints:
            backend=place.pattern,
        localrule: place.local
        threads: place.threads
        resources:
            **place.resources,

    workflow.ruleorder(f"capture_on_{place.name}", "capture")


for place in corpus.places("validate_capture"):

    use rule validate_capture as validate_capture_on_backend with:
        name:
            f"validate_capture_on_{place.name}"
        wildcard_constraints:
            backend=place.pattern,
        localrule: place.local
        threads: place.threads
        resources:
            **place.resources,

    workflow.ruleorder(f"validate_capture_on_{place.name}", "validate_capture")


for place in corpus.places("repeat"):

    use rule repeat as repeat_on_backend with:
        name:
            f"repeat_on_{place.name}"
        wildcard_constraints:
            backend=place.pattern,
        localrule: place.local
        threads: place.threads
        resources:
            **place.resources,

    workflow.ruleorder(f"repeat_on_{place.name}", "repeat")


for place in corpus.places("diagnose"):

    use rule diagnose as diagnose_on_backend with:
        name:
            f"diagnose_on_{place.name}"
        wildcard_constraints:
            backend=place.pattern,
        localrule: place.local
        threads: place.threads
        resources:
            **place.resources,

    workflow.ruleorder(f"diagnose_on_{place.name}", "diagnose")
