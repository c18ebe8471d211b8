"""Tiny Keras models with random weights, and their conversion at each precision."""

import contextlib
import io

import keras
import numpy as np
import tensorflow as tf
from keras import layers

IMAGE = {"input_shape": (32, 32, 3), "weights": None, "classes": 10}


def mobilenet_v2():
    return keras.applications.MobileNetV2(alpha=0.35, **IMAGE)


def mobilenet_v3():
    return keras.applications.MobileNetV3Small(alpha=0.25, **IMAGE)


def efficientnet():
    block = {"num_repeat": 1, "input_filters": 8, "output_filters": 8, "kernel_size": 3}
    blocks = [
        {**block, "expand_ratio": 2, "se_ratio": se, "strides": strides, "conv_type": fused}
        for se, strides, fused in ((0, 1, 1), (0, 2, 1), (0.25, 2, 0), (0.25, 1, 0))
    ]
    from keras.src.applications.efficientnet_v2 import EfficientNetV2

    return EfficientNetV2(1, 1, 32, blocks_args=blocks, name="efficientnetv2-b0", **IMAGE)


def densenet():
    from keras.src.applications.densenet import DenseNet

    return DenseNet([2, 2, 1, 1], **IMAGE)


def transformer():
    tokens = keras.Input((12,), batch_size=1)
    x = layers.Embedding(50, 32)(tokens)
    for _ in range(2):
        y = layers.LayerNormalization()(x)
        x = x + layers.MultiHeadAttention(2, 16)(y, y, use_causal_mask=True)
        y = layers.RMSNormalization()(x)
        x = x + layers.Dense(32)(layers.Dense(64, "gelu")(y) * layers.Dense(64, "silu")(y))
    return keras.Model(tokens, layers.Dense(50, "softmax")(x))


def unet():
    image = keras.Input((16, 16, 3), batch_size=1)
    skips, x = [], image
    for width in 8, 16:
        skips.append(layers.LeakyReLU()(layers.Conv2D(width, 3, padding="same")(x)))
        x = layers.MaxPool2D()(skips[-1])
    x = layers.Concatenate()([layers.Conv2DTranspose(8, 2, 2, activation="relu")(x), skips[1]])
    x = layers.UpSampling2D(interpolation="bilinear")(layers.Conv2D(8, 3, padding="same")(x))
    x = layers.PReLU(shared_axes=[1, 2])(layers.Concatenate()([x, skips[0]]))
    return keras.Model(image, layers.Conv2D(2, 1, activation="sigmoid")(x))


def twins():
    """Look-alike branches with operators that XNNPACK leaves, so they run out of model order."""
    image = keras.Input((8, 8, 8), batch_size=1)
    branches = []
    for stops in 2, 0, 1:
        x = image
        for i in range(3):
            x = layers.Conv2D(8, 3, padding="same", activation="tanh")(x)
            x = keras.ops.cumsum(x, 1) if i < stops else x
        branches.append(x)
    a, b = keras.ops.split(layers.Add()(branches), 2, -1)
    return keras.Model(image, layers.Dense(4)(layers.GlobalMaxPool2D()(a * b)))


def recurrent():
    frames = keras.Input((6, 8), batch_size=1)
    x = layers.GRU(16)(layers.Conv1D(16, 3, activation="relu")(frames))
    return keras.Model(frames, layers.Dense(4, "softmax")(x))


MODELS = [mobilenet_v2, mobilenet_v3, efficientnet, densenet, transformer, unet, twins, recurrent]
PRECISIONS = ["float32", "float16", "dynamic", "int8"]


def build(make):
    keras.utils.set_random_seed(0)
    model = make()
    # The converter drops biases of zero and scales of one, which no trained model has.
    for weight in model.trainable_weights:
        if len(weight.shape) == 1:
            weight.assign(np.random.uniform(0.5, 1, weight.shape))
    return model


def convert(model, precision):
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if precision != "float32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if precision == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if precision == "int8":
        sample = np.random.rand(1, *model.input_shape[1:]).astype("float32")
        converter.representative_dataset = lambda: [[sample]]
    with contextlib.redirect_stdout(io.StringIO()):
        return converter.convert()
