"""Changes of emotion from a phone and a validation_data, after Chen, Shao and Lai."""

FOLDERS, PUBLIC = ["extrasensory", "warriner"], True
