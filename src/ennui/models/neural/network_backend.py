"""TensorFlow and Keras, quiet and on one thread. Import this only where it is used: it is slow."""

import os

# TensorFlow reads these once, as it starts. A user's own values are left as they are.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # its notice ignores the log level
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
os.environ.setdefault("TF_NUM_INTEROP_THREADS", "1")

import keras
import tensorflow as tf

__all__ = ["keras", "tf"]
