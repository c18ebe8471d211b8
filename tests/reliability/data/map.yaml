format: dhmap
version: 1
methods:
  - name: forward
    nodes:
      - {name: sin, op: aten.sin, inputs: [x]}
      - &conv {name: conv, op: aten.conv2d, module: convs.conv1, source: [{file: model.py, line: 9}]}
      - {<<: *conv, name: relu, op: aten.relu, inputs: [conv]}
      - name: branch
        subgraphs: [{nodes: [{name: tan, op: aten.tan, kind: operator, origin: t}]}]
    values: [{name: x, dtype: float32, shape: [batch, 3, null]}, {name: sin}]
    instructions:
      - {op: "aten::sin.out", nodes: [sin]}
      - backend: BackendWithDelegateMappingDemo
        untyped_ids: yes
        entries:
          - {id: 0, nodes: [conv, relu]}
          - {id: "1", handles: [5, null]}
          - {id: 2, handles: []}
        steps: [{type: Conv, traits: [f32], handles: [2], reads: [0], writes: [1]}]
