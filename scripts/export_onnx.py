"""Export a cross-encoder that is published without an ONNX file, as a folder that Holdtrue can load.

pip install torch transformers onnx onnxruntime
python scripts/export_onnx.py cross-encoder/ms-marco-MiniLM-L6-v2 reranker
holdtrue semantic setup --rerank reranker
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification

INPUTS = ("input_ids", "attention_mask", "token_type_ids")


class Logits(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(name, attn_implementation="eager")

    def forward(self, *tensors: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(INPUTS, tensors, strict=True))).logits


def export(name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    ids, mask, types = torch.ones(3, 2, 8, dtype=torch.long)
    mask[0, -2:] = 0  # with no padding in the example, the trace would leave the mask out
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch, "model.onnx")
        torch.onnx.export(
            Logits(name).eval(),
            (ids.clone(), mask.clone(), types * 0),
            full,
            input_names=list(INPUTS),
            output_names=["logits"],
            dynamic_axes={**{given: {0: "batch", 1: "tokens"} for given in INPUTS}, "logits": {0: "batch"}},
            opset_version=17,
            dynamo=False,
        )
        quantize_dynamic(full, folder / "model.onnx", weight_type=QuantType.QInt8)
    for file in ("tokenizer.json", "config.json"):
        shutil.copyfile(hf_hub_download(name, file), folder / file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", help="a Hugging Face name")
    parser.add_argument("folder", type=Path)
    export(**vars(parser.parse_args()))
