"""Changes of emotion from a phone and a watch, after Chen, Shao and Lai."""

FOLDERS, PUBLIC = ["extrasensory", "warriner"], True
