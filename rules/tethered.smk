# The same steps for backends with phones or a remote RenderDoc server. They never go to a cluster node, because the
# phone or server is reached, and locked, from this machine.


ruleorder: replay_tethered > replay
ruleorder: validate_capture_tethered > validate_capture


use rule replay as replay_tethered with:
    wildcard_constraints:
        backend=REPLAY.tethered_backends,
    localrule: True


use rule validate_capture as validate_capture_tethered with:
    wildcard_constraints:
        backend=VALIDATE_CAPTURE.tethered_backends,
    localrule: True
