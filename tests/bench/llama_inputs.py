"""Exports a narrow Llama of 32 layers, and traces 200 decode runs: llama_inputs.py FOLDER"""

import sys
from pathlib import Path

import torch

sys.path.append(str(Path(__file__).parent.parent / "runtimes/executorch/interop"))
from check_models import run
from model_trial.models import XNNPACK, export_llama

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    torch.manual_seed(0)
    manager, (_, decode) = export_llama(f"-kv --use_sdpa_with_kv_cache {XNNPACK}", layers=32)
    (folder / "model.pte").write_bytes(manager.buffer)
    manager.get_etrecord().save(str(folder / "model.etrecord"))
    run(folder, [decode] * 200)
