"""Find out why a pair's picture is wrong."""

from swapshot.diagnosis.diagnose import diagnose
from swapshot.records.diagnosis import DiagnosisSpec
from swapshot.steps.program import main

if __name__ == "__main__":
    main(DiagnosisSpec, diagnose, replays=True)
