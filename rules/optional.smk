# Snakemake has no optional outputs, but a step can succeed without its file: a trace with no swap gives no picture, a
# case with no golden no diff, and fixed-function GL no capture. Where the table leaves that open, these variants run.


use rule replay as replay_if_any with:
    output:
        record="results/pairs/{case}/{backend}/replay.json",
    wildcard_constraints:
        case=corpus.may_lack("actual.png"),


use rule score as score_if_any with:
    input:
        spec=corpus.spec("score"),
        replay="results/pairs/{case}/{backend}/replay.json",
        goldens=corpus.goldens,
        fetched=corpus.fetched("score"),
    output:
        record="results/pairs/{case}/{backend}/score.json",
    wildcard_constraints:
        case=corpus.may_lack("diff.png"),


use rule pull_capture as pull_capture_if_any with:
    output:
        record="results/pairs/{case}/{backend}/pull_capture.json",
    wildcard_constraints:
        case=corpus.may_lack("capture.rdc"),


rule optional_file:
    """Hand such a file to whoever asks for it, or fail with the reason why there is none."""
    input:
        record=corpus.maker,
    output:
        file=update("results/pairs/{case}/{backend}/{file}"),
    wildcard_constraints:
        case=corpus.may_lack("actual.png", "diff.png", "capture.rdc"),
        file=r"actual\.png|diff\.png|capture\.rdc",
    localrule: True
    shell:
        STEP + "/optional_file.py {output.file:q}"


ruleorder: optional_file > replay_if_any > replay
ruleorder: optional_file > score_if_any > score
ruleorder: optional_file > pull_capture_if_any > pull_capture
