%YAML 1.2
---
traces-db:
  download-url: "https://traces.example/db/"

traces:
  demos/cube.trace:
    gl-soft:
      checksum: 00112233445566778899001122334455
    gl-zink:
      checksum: 00112233445566778899001122334455
    gl-other:
      label: [fail, flakes]
      text: |-
        The floor is missing,
        now and then.
  demos/bloom.trace:
    gl-soft:
      label: [broken]
      checksum: cc158b259cc03f16ae9ee002f406f04d
    gl-zink:
      label: skip
  demos/tower.trace-dxgi:
    gl-soft:
      checksum: 72ae4deeae6976b187c6fb3b48c09f7b
