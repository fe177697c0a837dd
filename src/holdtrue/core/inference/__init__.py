"""Small local models on ONNX Runtime. Only `files`, `download` and `heap` work without the `semantic` extra."""

import os

# Each library reads its switch as it is imported. The hub's Xet downloader keeps logs and a cache outside the home.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
