"""Find out why a pair's picture is wrong."""

from swapshot.diagnosis.diagnose import diagnose
from swapshot.records.diagnosis import DiagnosisSpec
from swapshot.records.step import main

if __name__ == "__main__":
    main(DiagnosisSpec, diagnose)
