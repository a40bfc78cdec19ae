"""Decodes image files once, so that no timed process has to."""

from typing import Any, Dict

import numpy as np
import tensorflow as tf

from ..channel import Channel
from ..runtimes.base import BadInput


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    tf.compat.v1.enable_eager_execution()
    for frame in arguments["frames"]:
        with open(frame["file"], "rb") as file:
            encoded = file.read()
        try:
            # DecodePng reads JPEG too, and unlike decode_image it never gives an animation.
            image = tf.image.decode_png(encoded, channels=3)
        except tf.errors.InvalidArgumentError as error:
            raise BadInput(
                f"{frame['file']} is not a whole JPEG or PNG image. Remove it, or save it again."
            ) from error
        np.save(frame["array"], image.numpy())
