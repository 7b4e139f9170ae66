"""The neural network, and its training in TensorFlow."""
