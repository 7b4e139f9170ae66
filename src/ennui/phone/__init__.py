"""From a phone's event logs to windows, and from a study to a model that runs on the phone."""
