# A backend gets its own copy of each rule that replays if it asks for resources on a cluster, or if it must
# stay off the cluster because its phones or its RenderDoc server are reached, and locked, from this machine.

REPLAYING = [
    (REPLAY, ancient(REPLAY.records), 0),
    (VALIDATE_CAPTURE, VALIDATE_CAPTURE.records, 1),
    (REPEAT, REPEAT.records, 0),
    (DIAGNOSE, DIAGNOSE.records, 0),
]

for step, inputs, urgency in REPLAYING:
    for place in step.placements:

        rule:
            name:
                place.rule
            input:
                inputs,
            output:
                step.record,
            log:
                step.status,
            wildcard_constraints:
                backend=place.backend,
            priority: urgency
            localrule: place.tethered
            conda:
                "../environment.yml"
            threads: step.threads
            resources:
                **place.resources,
            params:
                digest=step.digest,
                command=step.command,
            shell:
                "{params.command}"

        workflow.ruleorder(place.rule, step.name)
