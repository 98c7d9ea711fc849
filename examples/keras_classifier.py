"""A Keras classifier as a model. It needs `pip install tensorflow`.

    triax run glue/sst2 -m python:examples/keras_classifier.py:classify

It is trained on a few phrases so that the example stands alone. Load your own in its place.
"""

import keras
import tensorflow as tf

PRAISE = ["good", "great fun", "charming and moving", "the best", "funny", "beautiful work"]
BLAME = ["bad", "too dull", "boring and flat", "the worst", "a mess", "not funny"]

keras.utils.set_random_seed(0)
words = keras.layers.TextVectorization(output_mode="multi_hot")
words.adapt(PRAISE + BLAME)
network = keras.Sequential([words, keras.layers.Dense(1, activation="sigmoid")])
network.compile(keras.optimizers.Adam(0.1), "binary_crossentropy")
network.fit(tf.constant(PRAISE + BLAME), tf.repeat([1, 0], len(PRAISE)), epochs=30, verbose=0)


def classify(prompt, question):
    positive = float(network(tf.constant([question]))[0, 0])
    return {"positive": positive, "negative": 1 - positive}
