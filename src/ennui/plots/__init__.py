"""The style of every figure, the figures that chapters share, and the words on them."""
