"""Small local models on ONNX Runtime. Importing a module here, other than `files`, needs the `semantic` extra."""
