methods:
  - name: forward
    nodes:
      - {name: conv, op: aten.conv2d, inputs: [x]}
      - {name: view, op: aten.view, inputs: [conv]}
      - {name: conv_1, op: aten.conv2d, inputs: [view]}
    instructions:
      - backend: Toy
        steps:
          - {type: Conv, handles: [1]}
          - {type: Reshape, handles: [2]}
          - {type: Conv, name: last, handles: [3]}
          - {type: Pack, handles: []}
