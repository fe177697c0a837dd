"""Small local models on ONNX Runtime. Only `files` and `download` can be imported without the `semantic` extra."""
