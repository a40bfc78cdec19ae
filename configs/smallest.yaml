# Times loading and inference, and judges both against earlier runs.
models: [{path: saved_model}]
