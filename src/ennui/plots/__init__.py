"""The style of every figure, and the figures that chapters share."""
