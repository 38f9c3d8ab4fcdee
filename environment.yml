# swapshot and its Python libraries. apitrace, Mesa, Xvfb and RenderDoc come from the system: see tools/debian-run.txt.
name: swapshot
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .
