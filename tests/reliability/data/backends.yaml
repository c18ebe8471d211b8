# One delegate call for each ExecuTorch backend whose events are parsed, and that has no real dump here.
methods:
  - name: forward
    nodes:
      - {name: aten_convolution_default, op: aten.convolution.default, module: stem.conv}
      - {name: aten_relu_default, op: aten.relu.default, module: stem.act}
      - {name: aten_add_tensor, op: aten.add.Tensor, module: head}
      - {name: aten_add_tensor_1, op: aten.add.Tensor, module: head}
    instructions:
      - {backend: QnnBackend, handles: [1, 2, 3, 4]}
      - {backend: CoreMLBackend, entries: [{id: "var_7:conv", handles: [1]}]}
      - {backend: NeutronBackend, entries: [{handles: [1, 2]}, {handles: []}]}
      - {backend: EthosUBackend, handles: [3]}
      - {backend: VgfBackend, handles: [4]}
