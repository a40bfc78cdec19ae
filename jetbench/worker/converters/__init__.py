"""A module for each form of a model, with `convert(request) -> form`.

A form is {"path", "inputs", "outputs", "settings"}: a file or folder, what the original's inputs
and outputs are called in it, and the settings that its loader needs. A request has the `source`
form, a `folder` to write in, the `reference` (its inputs and outputs), the `shapes` that the form
must take, a file of inputs for `calibration`, the original `model`, the ONNX `opsets` that the
board reads, and the converter's `options`.
"""
