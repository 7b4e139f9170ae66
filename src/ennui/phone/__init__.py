"""From a phone's event logs to windows, and from a study to a model that runs on the phone."""

NO_MODEL = "There is no model for a phone"
